"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
// More nodes than this make a picture that nobody can read.
const MOST_NODES = 48;
const view = { story: null, masks: new Map(), elements: new Map(), origin: null, graphStage: null };

function element(parent, tag, className, text) {
  const made = parent.appendChild(document.createElement(tag));
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

function drawn(parent, tag, attributes) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function colourByMask(target, line) {
  const mask = view.masks.get(line.origin);
  if (mask !== undefined) target.style.setProperty("--mask", `hsl(${(205 + mask * 137) % 360} 75% 50%)`);
}

function showStory(story) {
  const hasNodes = (stage) => stage.lines.some((line) => line.nodes.length > 0);
  const ir = story.stages[0].lines.filter((line) => line.origin !== null);
  Object.assign(view, { story, elements: new Map(), origin: null, graphStage: story.stages.findLast(hasNodes) });
  view.masks = new Map(ir.filter((line) => line.mask !== null).map((line) => [line.origin, line.mask]));
  byId("stages").replaceChildren();
  for (const stage of story.stages) {
    const section = element(byId("stages"), "section", "");
    element(section, "h2", "", stage.title).onclick = () => section.classList.toggle("folded");
    const list = element(section, "div", "");
    for (const line of stage.lines) {
      const row = element(list, "div", line.is_heading ? "heading" : "line", line.text);
      if (line.origin === null) continue;
      colourByMask(row, line);
      if (!view.elements.has(line.origin)) view.elements.set(line.origin, []);
      view.elements.get(line.origin).push(row);
      row.onclick = () => select(line.origin, hasNodes(stage) ? stage : view.graphStage, list);
    }
  }
  const hasCode = (line) => story.stages.at(-1).lines.some((other) => other.origin === line.origin);
  select((ir.find((line) => line.mask !== null && hasCode(line)) ?? ir.find(hasCode) ?? ir[0]).origin, view.graphStage);
}

function select(origin, graphStage, clickedList) {
  view.elements.get(view.origin)?.forEach((row) => row.classList.remove("lit"));
  Object.assign(view, { origin, graphStage });
  const scrolled = new Set([clickedList]);
  for (const row of view.elements.get(origin) ?? []) {
    row.classList.add("lit");
    const list = row.parentElement;
    if (!scrolled.has(list)) list.scrollTop = row.offsetTop - list.clientHeight / 3;
    scrolled.add(list);
  }
  showDetails();
  drawGraph();
}

function showDetails() {
  const details = byId("details");
  details.replaceChildren();
  const lines = view.story.stages.flatMap((stage) => stage.lines.filter((line) => line.origin === view.origin));
  for (const line of lines.filter((line) => line.notes.length + line.fields.length > 0)) {
    element(details, "h3", "", line.text);
    line.notes.forEach((note) => element(details, "p", "", note));
    const fields = element(details, "div", "fields");
    line.fields.forEach((field) => element(element(fields, "span", "field", field.bits), "small", "", field.meaning));
  }
  for (const line of lines.filter((line) => line.misses.length > 0)) {
    element(details, "h3", "miss", `Why not, for ${line.text}`);
    line.misses.forEach((miss) => element(details, "p", "miss", miss));
  }
  if (!details.hasChildNodes()) element(details, "p", "miss", "It has no instruction of its own: it was folded into its users, or is not needed.");
}

// The nodes of the selected value's block that are nearest to it, in their order.
function neighbourhood() {
  const lines = view.graphStage.lines;
  const distance = (line) => (line.origin === null ? Infinity : Math.abs(line.origin - view.origin));
  const centre = lines.reduce((best, line, at) => (distance(line) < distance(lines[best]) ? at : best), 0);
  const end = lines.findIndex((line, at) => at > centre && line.is_heading);
  const block = lines.slice(lines.findLastIndex((line, at) => at <= centre && line.is_heading) + 1, end < 0 ? undefined : end);
  const near = new Set([lines[centre]]);
  for (const line of near) {
    const isLinked = (other) => line.nodes.includes(other.nodes[0]) || other.nodes.includes(line.nodes[0]);
    for (const other of block) if (near.size < MOST_NODES && isLinked(other)) near.add(other);
  }
  return block.filter((line) => near.has(line));
}

function drawGraph() {
  const [WIDTH, HEIGHT, GAP] = [132, 22, 16];
  const places = new Map();
  const rows = [];
  for (const line of neighbourhood()) {
    const above = line.nodes.slice(1).map((node) => places.get(node)).filter(Boolean);
    const row = Math.max(-1, ...above.map((place) => place.row)) + 1;
    const taken = (rows[row] ??= new Set());
    let column = above.length ? Math.round(above.reduce((sum, place) => sum + place.column, 0) / above.length) : 0;
    while (taken.has(column)) column++;
    taken.add(column);
    places.set(line.nodes[0], { line, above, row, column, x: GAP + column * (WIDTH + GAP), y: GAP + row * (HEIGHT + GAP) });
  }
  byId("graph-title").textContent = view.graphStage.title;
  byId("graph").replaceChildren();
  const all = [...places.values()];
  const extent = (key, size) => Math.max(0, ...all.map((place) => place[key])) + size + GAP;
  const svg = drawn(byId("graph"), "svg", { width: extent("x", WIDTH), height: extent("y", HEIGHT), role: "img" });
  for (const { x, y, above } of all) {
    for (const from of above) {
      const [x0, y0, x1] = [from.x + WIDTH / 2, from.y + HEIGHT, x + WIDTH / 2];
      const bend = y - y0 > GAP && x0 === x1 ? WIDTH * 0.8 : 0;
      drawn(svg, "path", { class: "edge", d: `M${x0} ${y0} C${x0 + bend} ${y0 + GAP} ${x1 + bend} ${y - GAP} ${x1} ${y}` });
    }
  }
  for (const { line, x, y } of all) {
    const node = drawn(svg, "g", { class: line.origin === view.origin ? "node lit" : "node" });
    colourByMask(node, line);
    drawn(node, "title", {}).textContent = line.text;
    drawn(node, "rect", { x, y, width: WIDTH, height: HEIGHT, rx: 5 });
    drawn(node, "text", { x: x + WIDTH / 2, y: y + 15 }).textContent = line.text.replace(/^(\w+): \S+ = ([\w:.]+).*/, "$1 $2").slice(0, 19);
    if (line.origin !== null) node.onclick = () => select(line.origin, view.graphStage);
  }
  const lit = all.find((place) => place.line.origin === view.origin);
  if (lit) byId("graph").scrollTo(lit.x - byId("graph").clientWidth / 2, lit.y - byId("graph").clientHeight / 2);
}

document.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target === byId("functions") || !view.elements.has(view.origin + step)) return;
  event.preventDefault();
  select(view.origin + step, view.graphStage);
};

document.title = `${data.input}: dagsmith explain`;
byId("subject").textContent = `${data.input} for ${data.target}`;
data.stories.forEach((story) => element(byId("functions"), "option", "", story.function));
byId("functions").onchange = (event) => showStory(data.stories[event.target.selectedIndex]);
if (data.stories.length > 0) showStory(data.stories[0]);
