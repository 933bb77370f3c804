// The stages and the details. Text from the input reaches the page only as `textContent`.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
// `panes` has one entry for each stage, `rows` the element of each line, and `masks` the mask of each origin.
const view = { panes: [], rows: new Map(), masks: new Map(), hues: new Map(), chosen: null, graphLines: [] };

function element(parent, tag, className, text) {
  const made = parent.appendChild(document.createElement(tag));
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

const hasDetails = (line) => line.notes.length + line.fields.length > 0;
const isLive = (line) => line.origins.length > 0 || hasDetails(line);
const masksOf = (line) => [...new Set(line.origins.map((origin) => view.masks.get(origin)))].filter(Boolean);

// Lines belong together if they share an origin. Those with none, such as the prologue's, go by their tags.
function isRelated(line, chosen) {
  if (chosen.origins.length > 0) return line.origins.some((origin) => chosen.origins.includes(origin));
  return line === chosen || ["prologue", "epilogue"].some((tag) => line.tags.includes(tag) && chosen.tags.includes(tag));
}

// Gives the element of a line or of a node its stripe and its click.
function enliven(target, line) {
  const [mask] = masksOf(line);
  if (mask) target.style.setProperty("--mask", `hsl(${view.hues.get(mask)} 75% 50%)`);
  if (!isLive(line)) return;
  target.classList.add("live");
  target.onclick = () => choose(line, target.parentElement);
}

function addRow(list, line, previous) {
  const row = element(list, "div", line.is_heading ? "heading" : "line", line.text);
  line.tags.forEach((tag) => element(row, "span", "tag", tag));
  const masks = masksOf(line).join(", ");
  if (masks) row.title = `under the mask ${masks}`;
  // A stripe is named where it starts.
  if (masks && masks !== masksOf(previous).join(", ")) element(row, "span", "tag mask", `mask ${masks}`);
  enliven(row, line);
  view.rows.set(line, row);
}

function addPane({ title, lines }) {
  const section = element(byId("stages"), "section", "");
  element(section, "h2", "", title).onclick = () => section.classList.toggle("folded");
  const list = element(section, "div", "");
  lines.forEach((line, at) => addRow(list, line, lines[at - 1] ?? line));
  const [above, below] = ["above", "below"].map((side) => element(section, "button", `more ${side}`));
  const pane = { title, lines, list, above, below, lit: [] };
  list.onscroll = () => countHidden(pane);
  new ResizeObserver(list.onscroll).observe(list);
  return pane;
}

function reveal(list, row) {
  list.scrollTop = row.offsetTop - list.clientHeight / 3;
}

// Says how many lit lines are out of view on each side, on buttons that lead to the nearest.
function countHidden({ list, lit, above, below }) {
  const rows = lit.map((line) => view.rows.get(line));
  const middle = (row) => row.offsetTop + row.offsetHeight / 2 - list.scrollTop;
  const offer = (button, arrow, hidden) => {
    Object.assign(button, { hidden: hidden.length === 0, textContent: `${arrow} ${hidden.length} more` });
    button.onclick = () => reveal(list, hidden[0]);
  };
  offer(above, "↑", rows.filter((row) => middle(row) < 0).reverse());
  offer(below, "↓", rows.filter((row) => middle(row) > list.clientHeight));
}

function showStory({ stages }) {
  const ir = stages[0].lines.filter((line) => !line.is_heading);
  view.masks = new Map(ir.map((line) => [line.origins[0], line.mask]));
  view.hues = new Map([...new Set(view.masks.values())].filter(Boolean).map((mask, at) => [mask, (205 + at * 137) % 360]));
  Object.assign(view, { rows: new Map(), chosen: null });
  byId("stages").replaceChildren();
  view.panes = stages.map(addPane);
  view.graphLines = stages.findLast((stage) => stage.lines.some((line) => line.nodes.length > 0)).lines;
  const withCode = new Set(stages.at(-1).lines.flatMap((line) => line.origins));
  const candidates = ir.filter((line) => withCode.has(line.origins[0]));
  choose(candidates.find((line) => line.mask !== null) ?? candidates[0] ?? ir[0]);
}

// The list that was clicked in stays where it is.
function choose(chosen, clickedList) {
  view.rows.get(view.chosen)?.classList.remove("chosen");
  view.rows.get(chosen).classList.add("chosen");
  view.chosen = chosen;
  for (const pane of view.panes) {
    pane.lit.forEach((line) => view.rows.get(line).classList.remove("lit"));
    pane.lit = pane.lines.filter((line) => isRelated(line, chosen));
    pane.lit.forEach((line) => view.rows.get(line).classList.add("lit"));
    const isOwn = pane.lit.includes(chosen);
    if (isOwn && chosen.nodes.length > 0) view.graphLines = pane.lines;
    if (pane.lit.length > 0 && pane.list !== clickedList) reveal(pane.list, view.rows.get(isOwn ? chosen : pane.lit[0]));
    countHidden(pane);
  }
  showDetails();
  showGraph();
}

function addEntry(line) {
  const entry = element(byId("details"), "article", line === view.chosen ? "chosen" : "");
  element(entry, "h3", "", line.text);
  if (line.mask !== null) element(entry, "p", "", `under the mask ${line.mask}`);
  line.notes.forEach((note) => element(entry, "p", "", note));
  const fields = element(entry, "div", "fields");
  line.fields.forEach((field) => element(element(fields, "span", "field", field.bits), "small", "", field.meaning));
  return entry;
}

function showDetails() {
  const details = byId("details");
  details.replaceChildren();
  const lines = view.panes.flatMap((pane) => pane.lit);
  const entries = lines.filter((line) => hasDetails(line) || line === view.chosen).map(addEntry);
  const chosen = entries.find((entry) => entry.classList.contains("chosen"));
  if (view.panes.slice(-2).every((pane) => pane.lit.length === 0)) {
    element(chosen, "p", "miss", "No instruction is credited to it: it is a part of other instructions, or needs none.");
  }
  for (const line of lines.filter((line) => line.misses.length > 0)) {
    const entry = element(details, "article", "miss");
    element(entry, "h3", "", `Why not, for ${line.text}`);
    line.misses.forEach((miss) => element(entry, "p", "", miss));
  }
  details.scrollTop = chosen.offsetTop;
}

function showGraph() {
  const [lines, chosen] = [view.graphLines, view.chosen];
  const distance = (line) => Math.abs((line.origins[0] ?? Infinity) - (chosen.origins[0] ?? 0));
  // Line 0 is a heading.
  const nearest = lines.reduce((best, line, at) => (distance(line) < distance(lines[best]) ? at : best), 1);
  byId("graph-title").textContent = view.panes.find((pane) => pane.lines === lines).title;
  drawGraph(byId("graph"), lines, lines.includes(chosen) ? lines.indexOf(chosen) : nearest, (node, line) => {
    node.classList.toggle("lit", isRelated(line, chosen));
    enliven(node, line);
  });
}

document.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target === byId("functions") || !view.chosen) return;
  const lines = view.panes.find((pane) => pane.lit.includes(view.chosen)).lines.filter(isLive);
  event.preventDefault();
  choose(lines[lines.indexOf(view.chosen) + step] ?? view.chosen);
};

document.title = `${data.input}: dagsmith explain`;
byId("subject").textContent = `${data.input} for ${data.target}`;
data.stories.forEach((story) => element(byId("functions"), "option", "", story.function));
byId("functions").onchange = (event) => showStory(data.stories[event.target.selectedIndex]);
if (data.stories.length > 0) showStory(data.stories[0]);
