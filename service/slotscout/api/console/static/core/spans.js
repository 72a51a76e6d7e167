// Spans of text. Offsets count code points, as the service's do, so a text is indexed only as `[...text]`.

const UNSPACED_SCRIPTS = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{Script=${script}}`)
  .join("");
// The words of the service's `text/words.py`: letters, digits, or any other single character with its marks.
const WORD_PATTERN = new RegExp(
  `[[\\p{L}\\p{M}]--[${UNSPACED_SCRIPTS}]]+|\\p{N}+\\p{M}*|\\p{RGI_Emoji}|\\S\\p{M}*`,
  "gv",
);

export function getSpanText(text, { start, end }) {
  return [...text].slice(start, end).join("");
}

export function overlaps(first, second) {
  return first.start < second.end && second.start < first.end;
}

export function findWords(text) {
  const words = [];
  let offset = 0;
  let unitOffset = 0;
  for (const match of text.matchAll(WORD_PATTERN)) {
    const start = offset + [...text.slice(unitOffset, match.index)].length;
    offset = start + [...match[0]].length;
    unitOffset = match.index + match[0].length;
    words.push({ start, end: offset });
  }
  return words;
}

/** Cut `text` at the boundaries of `spans` and `words`. Each segment has the span and the word that contain it. */
export function splitText(text, spans, words = []) {
  const characters = [...text];
  const offsets = [0, characters.length, ...[...spans, ...words].flatMap(({ start, end }) => [start, end])];
  const boundaries = [...new Set(offsets)].sort((first, second) => first - second);
  const wordsByStart = new Map(words.map((word) => [word.start, word]));
  let word;
  return boundaries.slice(1).map((end, index) => {
    const start = boundaries[index];
    word = wordsByStart.get(start) ?? (word?.end > start ? word : undefined);
    const span = spans.find((other) => overlaps(other, { start, end }));
    return { text: characters.slice(start, end).join(""), span, word };
  });
}

/** Move the "start" or the "end" of `span` by `step` words. A span of one word moves as a whole. */
export function moveBoundary(words, span, boundary, step) {
  const isInSpan = (word) => overlaps(word, span);
  const index = boundary === "start" ? words.findIndex(isInSpan) : words.findLastIndex(isInSpan);
  const word = words[index + step];
  if (!word) return span;
  const movedSpan = { ...span, [boundary]: word[boundary] };
  return movedSpan.start < movedSpan.end ? movedSpan : { ...span, ...word };
}

/** Return `span` after a click on `word`: it grows to a word outside, and loses its first or last word. */
export function toggleWord(words, span, word) {
  const spanWords = words.filter((other) => overlaps(other, span));
  const index = spanWords.findIndex((other) => other.start === word.start);
  if (index < 0) return { ...span, start: Math.min(span.start, word.start), end: Math.max(span.end, word.end) };
  if (spanWords.length === 1) return span;
  if (index === 0) return moveBoundary(words, span, "start", 1);
  if (index === spanWords.length - 1) return moveBoundary(words, span, "end", -1);
  return 2 * index < spanWords.length ? { ...span, start: word.start } : { ...span, end: word.end };
}

/** Return the handler by which the left and right arrows move the end of `span`, or its start with Shift. */
export function createArrowHandler(text, span, onChange) {
  return (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    onChange(moveBoundary(findWords(text), span, event.shiftKey ? "start" : "end", step));
  };
}

/** Return `spans` on the same words after `oldText` was edited to `newText`. A span whose words are gone is dropped. */
export function adjustSpans(oldText, newText, spans) {
  const [oldCharacters, newCharacters] = [[...oldText], [...newText]];
  const commonLength = Math.min(oldCharacters.length, newCharacters.length);
  let prefix = 0;
  while (prefix < commonLength && oldCharacters[prefix] === newCharacters[prefix]) prefix++;
  let suffix = 0;
  while (prefix + suffix < commonLength && oldCharacters.at(-1 - suffix) === newCharacters.at(-1 - suffix)) suffix++;
  const editEnd = oldCharacters.length - suffix;
  const growth = newCharacters.length - oldCharacters.length;
  const words = findWords(newText);

  return spans.flatMap((span) => {
    if (span.end < prefix) return [span];
    if (span.start > editEnd) return [{ ...span, start: span.start + growth, end: span.end + growth }];
    const start = span.start >= editEnd ? span.start + growth : span.start;
    const end = span.end <= prefix ? span.end : span.end + growth;
    const isCut = (prefix < span.start && span.start < editEnd) || (prefix < span.end && span.end < editEnd);
    const spanWords = isCut ? [] : words.filter((word) => start < end && overlaps(word, { start, end }));
    return spanWords.length ? [{ ...span, start: spanWords[0].start, end: spanWords.at(-1).end }] : [];
  });
}
