// A scatter plot of the spans of known types and of proposals.

import { html, joinClasses } from "core/html.js";
import { useResource } from "core/resources.js";
import { setParameters } from "core/router.js";

const WIDTH = 640;
const HEIGHT = 300;
const CHARACTER_WIDTH = 7;
const LINE_HEIGHT = 15;
const MAX_LABEL_LENGTH = 20;

function getMedian(values) {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length / 2)];
}

function createGroup(points, itemsById) {
  const { slot_type: slotType, proposal_id: proposalId } = points[0];
  const name = slotType ?? itemsById.get(proposalId)?.samples[0] ?? "";
  return {
    proposalId,
    points,
    label: [...name].slice(0, MAX_LABEL_LENGTH).join(""),
    x: WIDTH * getMedian(points.map(({ x }) => x)),
    y: HEIGHT * getMedian(points.map(({ y }) => y)) - 8,
  };
}

/** Return the groups whose label overlaps that of no earlier one. */
function selectLabeledGroups(groups) {
  const hasOverlap = (first, second) =>
    Math.abs(first.y - second.y) < LINE_HEIGHT &&
    2 * Math.abs(first.x - second.x) < CHARACTER_WIDTH * (first.label.length + second.label.length + 2);
  const labeledGroups = [];
  for (const group of groups) {
    if (group.label && !labeledGroups.some((other) => hasOverlap(group, other))) labeledGroups.push(group);
  }
  return labeledGroups;
}

/** `items` are the listed proposals, which get labels. A click on any proposal's point opens it. */
export function SpanMap({ items, selectedId }) {
  const points = useResource("/proposals/map").data?.items ?? [];
  if (points.length === 0) return null;
  const itemsById = new Map(items.map((item) => [item.id, item]));
  const groups = [...Map.groupBy(points, (point) => point.proposal_id ?? point.slot_type).values()]
    .map((groupPoints) => createGroup(groupPoints, itemsById))
    .sort((first, second) => (second.proposalId === selectedId) - (first.proposalId === selectedId));
  const getClasses = ({ proposalId }) => joinClasses({ proposed: proposalId, current: proposalId === selectedId });
  const renderPoints = (group) => html`
    <g class=${getClasses(group)} onClick=${group.proposalId && (() => setParameters({ id: group.proposalId }))}>
      <title>${group.label || `Proposal ${group.proposalId}`}</title>
      ${group.points.map(({ x, y }) => html`<circle cx=${WIDTH * x} cy=${HEIGHT * y} r="4" />`)}
    </g>
  `;
  const renderLabel = (group) => html`<text class=${getClasses(group)} x=${group.x} y=${group.y}>${group.label}</text>`;
  return html`
    <section class="card">
      <header class="row spread">
        <h2>Map of spans</h2>
        <p class="muted"><span class="proposed">●</span> proposals ● known types</p>
      </header>
      <svg class="map" viewBox="-70 -24 ${WIDTH + 140} ${HEIGHT + 36}" role="img"
        aria-label="Similar spans are close together.">
        ${groups.toReversed().map(renderPoints)} ${selectLabeledGroups(groups).map(renderLabel)}
      </svg>
    </section>
  `;
}
