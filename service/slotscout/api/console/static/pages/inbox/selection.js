import { useRef } from "preact/hooks";
import { useDraft } from "core/drafts.js";

const MAX_LABELS_PER_REQUEST = 1000;

/** Return the selected ones of `utterances`. An id that is not displayed is never acted on. */
export function useSelection(utterances) {
  const [selectedIds = [], setSelectedIds] = useDraft("inbox selection");
  const anchor = useRef();
  const selected = utterances.filter(({ id }) => selectedIds.includes(id));
  return {
    selected,
    clear: () => setSelectedIds(undefined),
    toggleAll: () =>
      setSelectedIds(selected.length ? undefined : utterances.slice(0, MAX_LABELS_PER_REQUEST).map(({ id }) => id)),
    /** With `isRange`, the rows back to the previously toggled one are set likewise. */
    toggle(utterance, isRange) {
      const index = utterances.indexOf(utterance);
      const anchorIndex = isRange ? (anchor.current ?? index) : index;
      const ids = utterances.slice(Math.min(index, anchorIndex), Math.max(index, anchorIndex) + 1).map(({ id }) => id);
      const otherIds = selected.map(({ id }) => id).filter((id) => !ids.includes(id));
      setSelectedIds(selected.includes(utterance) ? otherIds : [...otherIds, ...ids]);
      anchor.current = index;
    },
  };
}
