"use strict";
// The drawing of a DAG. Nodes stand in rows, below their operands. An edge that passes a row has a place of its own
// there and bends only between rows, so it never runs behind a node.

// More nodes than this make a picture that nobody can read.
const MOST_NODES = 48;
const NODE = { width: 132, height: 22 };
const GAP = { across: 12, down: 30 };

function drawn(parent, tag, attributes) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// The nodes of the block of `lines[centre]` that are nearest to it, in their order.
function neighbourhood(lines, centre) {
  const end = lines.findIndex((line, at) => at > centre && line.is_heading);
  const block = lines.slice(lines.findLastIndex((line, at) => at <= centre && line.is_heading) + 1, end < 0 ? undefined : end);
  const near = new Set([lines[centre]]);
  for (const line of near) {
    const isLinked = (other) => line.nodes.includes(other.nodes[0]) || other.nodes.includes(line.nodes[0]);
    for (const other of block) if (near.size < MOST_NODES && isLinked(other)) near.add(other);
  }
  return block.filter((line) => near.has(line));
}

// Gives a row to each node. An edge is the list of its places, and those from one node share theirs.
function stack(lines) {
  const [rows, edges, trails] = [[], [], new Map()];
  const add = (row, place) => ((rows[row] ??= []).push(Object.assign(place, { row })), place);
  for (const line of lines) {
    const operands = [...new Set(line.nodes.slice(1))].map((node) => trails.get(node)).filter(Boolean);
    const row = Math.max(-1, ...operands.map((trail) => trail[0].row)) + 1;
    const ways = operands.map((trail) => {
      while (trail.at(-1).row < row - 1) trail.push(add(trail.at(-1).row + 1, { width: 0, above: [trail.at(-1)] }));
      return trail.slice(0, row - trail[0].row);
    });
    const place = add(row, { line, width: NODE.width, above: ways.map((way) => way.at(-1)) });
    trails.set(line.nodes[0], [place]);
    edges.push(...ways.map((way) => [...way, place]));
  }
  return { rows, edges };
}

// Puts each place as near to the middle of those above it as its neighbours allow.
function spread(rows) {
  const wish = ({ above }) => above.reduce((sum, place) => sum + place.x, 0) / (above.length || 1);
  for (const row of rows) {
    row.sort((one, other) => wish(one) - wish(other));
    let free = -Infinity;
    for (const place of row) {
      place.x = Math.max(wish(place), free + place.width / 2);
      place.y = GAP.across + place.row * (NODE.height + GAP.down);
      free = place.x + place.width / 2 + GAP.across;
    }
    const drift = row.reduce((sum, place) => sum + place.x - wish(place), 0) / row.length;
    row.forEach((place) => (place.x -= drift));
  }
  const left = Math.min(...rows.flat().map((place) => place.x - place.width / 2));
  rows.flat().forEach((place) => (place.x += GAP.across - left));
}

function route(places) {
  const [first, user] = [places[0], places.at(-1)];
  // Each operand arrives at a point of its own.
  const arrivals = user.above.toSorted((one, other) => one.x - other.x);
  const port = user.x + NODE.width * ((arrivals.indexOf(places.at(-2)) + 1) / (arrivals.length + 1) - 0.5);
  const steps = places.slice(1).map((place, at) => {
    const [from, to, bend] = [places[at].x, place === user ? port : place.x, place.y - GAP.down * 0.6];
    return `C${from} ${bend} ${to} ${bend} ${to} ${place.y - 6} V${place === user ? place.y : place.y + NODE.height}`;
  });
  return `M${first.x} ${first.y + NODE.height} ${steps.join(" ")}`;
}

// Draws the surroundings of `lines[centre]` in `pane`. `decorate` gets each node's element and line.
function drawGraph(pane, lines, centre, decorate) {
  const { rows, edges } = stack(neighbourhood(lines, centre));
  spread(rows);
  const places = rows.flat();
  const width = Math.max(0, ...places.map((place) => place.x + place.width / 2)) + GAP.across;
  pane.replaceChildren();
  const svg = drawn(pane, "svg", { width, height: rows.length * (NODE.height + GAP.down), role: "img" });
  const arrow = drawn(svg, "marker", { id: "arrow", markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto" });
  drawn(arrow, "path", { d: "M0 0 L6 3 L0 6 Z" });
  edges.forEach((edge) => drawn(svg, "path", { class: "edge", d: route(edge) }));
  for (const { line, x, y } of places.filter((place) => place.line)) {
    const node = drawn(svg, "g", { class: "node" });
    drawn(node, "title", {}).textContent = line.text;
    drawn(node, "rect", { x: x - NODE.width / 2, y, ...NODE, rx: 5 });
    drawn(node, "text", { x, y: y + 15 }).textContent = line.text.replace(/^(\w+): \S+ = ([\w:.]+).*/, "$1 $2").slice(0, 19);
    decorate(node, line);
    if (line === lines[centre]) pane.scrollTo(x - pane.clientWidth / 2, y - pane.clientHeight / 2);
  }
}
