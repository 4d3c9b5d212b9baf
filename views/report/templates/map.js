// The state graph and its colours.

const map = byId("map");
const { graph } = data;
const EDGE_WORDS = {
  losing: "move that loses value", optimal: "optimal move",
  other: "other move", played: "its optimal move", rare: "its mistake, under 1%", mistake: "its mistake",
  cut: "cut branch",
};
const MANY_EDGES = 500; // of one kind: drawn boldly, they would hide the nodes
const [TILE_WIDTH, TILE_HEIGHT] = graph.tile.map((size) => 10 * size);
const nodeIds = [...tables.nodeBoard.keys()];
const edgeIds = [...tables.parent.keys()];
const isTree = Boolean(tables.best); // then a board can stand on several nodes, which share one class
const classOf = (node) => tables.node[tables.nodeBoard[node]];
const members = nodeIds.map(() => []);
tables.node.forEach((node, board) => members[node]?.push(board));
const boardsOf = nodeIds.map((node) => members[classOf(node)]);

/** A small board, 10 units to a cell or an em. Its colours are set by `paint`. */
function tile(board, attributes) {
  return svg("g", { class: "node", ...attributes },
    svg("rect", { width: TILE_WIDTH, height: TILE_HEIGHT, rx: 2.5 }),
    grid ? tileMarks(board) : tileText(board));
}

function tileMarks(board) {
  let rules = "";
  for (let x = 10; x < TILE_WIDTH; x += 10) rules += `M${x} 0v${TILE_HEIGHT}`;
  for (let y = 10; y < TILE_HEIGHT; y += 10) rules += `M0 ${y}h${TILE_WIDTH}`;
  const marks = [...positionOf(board)].map((mark, cell) =>
    markPath(mark, 10 * (cell % grid.width), 10 * Math.floor(cell / grid.width)));
  return [svg("path", { class: "grid", d: rules }), svg("path", { d: marks.join("") })];
}

function tileText(board) {
  const { margin, line } = graph.text;
  return texts.tiles[board].map((words, row) =>
    svg("text", { x: 10 * margin, y: 10 * (margin + (row + 0.8) * line) }, words));
}

// The quiet colours follow the page's own, which may be dark, so that faults and wins stand out.
const THEMED = {
  "#ffffff": ["var(--paper)", "var(--faint)"],
  "#d6e6f4": ["var(--good-fill)", "var(--ink)"],
  "#e6e9ee": ["var(--line)", "var(--ink)"],
};

function paint(element, [, colour, ink]) {
  [element.style.fill, element.style.color] = THEMED[colour] ?? [colour, ink];
  return element;
}

const halfHeight = (node) => (tables.size[node] * TILE_HEIGHT) / TILE_WIDTH / 2;
const edgeLayer = svg("g");
const halo = svg("path", { class: "edges near" }); // beneath the edges of the open node
const ring = svg("rect", { class: "ring" });
const nodeTiles = nodeIds.map((node) => {
  const [size, board] = [tables.size[node], tables.nodeBoard[node]];
  const corner = `${tables.x[node] - size / 2} ${tables.y[node] - halfHeight(node)}`;
  const transform = `translate(${corner}) scale(${size / TILE_WIDTH})`;
  return tile(board, { transform, "data-node": node, "data-position": positionOf(board) });
});
const rowLabels = graph.rows.map((label, level) =>
  svg("text", { class: "row", x: -12, y: (level + 0.5) * graph.band }, label));
const valueLabels = graph.values.map(([x, y, text, size]) =>
  svg("text", { class: "value", x, y, "font-size": size }, text));

const edgePaths = edgeIds.map((edge) => {
  const [from, to] = [tables.parent[edge], tables.child[edge]];
  const [x0, y0] = [tables.x[from], tables.y[from] + halfHeight(from)];
  const [x1, y1] = [tables.x[to], tables.y[to] - halfHeight(to)];
  const bend = isTree ? 0 : 0.35 * (y1 - y0);
  return `M${x0} ${y0}C${x0} ${y0 + bend} ${x1} ${y1 - bend} ${x1} ${y1}`;
});

const pathAlong = (chosen) => edgePaths.filter((_, edge) => chosen(edge)).join("");
const bestLine = isTree && svg("path", { class: "edges best", d: pathAlong((edge) => tables.best[tables.child[edge]]) });
fill(map, {}, rowLabels, halo, bestLine, edgeLayer, nodeTiles, valueLabels, ring);

const edgeLevels = edgeIds.map((edge) => tables.level[tables.parent[edge]]);
const edgesByLevel = {};
for (const level of edgeLevels) edgesByLevel[level] = 1 + (edgesByLevel[level] ?? 0);
const crowds = edgeLevels.map((level) => (edgesByLevel[level] > 40 ? "dense" : "sparse"));

/** The looks in use, and the index of a board's look among them. */
function colouring() {
  const policy = byId("colouring").value === "agent" && studied.policy;
  if (!policy) return { looks: graph.looks.value, lookOf: (board) => 1 - tables.valueForX[board] };
  const looks = policy.exact ? graph.looks.exact : graph.looks.inexact;
  return { policy, looks, lookOf: (board) => answerOf(policy, board).look };
}

function edgeKinds(policy) {
  const byValue = (edge) => (tables.edgeOptimal[edge] ? "optimal" : "losing");
  if (!policy) return edgeIds.map((edge) => (tables.cut?.[tables.child[edge]] ? "cut" : byValue(edge)));
  const highest = nodeIds.map((node) => {
    const byChild = {}; // the highest chance of one move there, on any of the node's boards
    for (const { id, next } of boardsOf[node].flatMap(movesOf)) {
      const child = tables.node[next];
      byChild[child] = Math.max(chanceOf(policy, id), byChild[child] ?? 0);
    }
    return byChild;
  });
  return edgeIds.map((edge) => {
    const chance = highest[tables.parent[edge]][classOf(tables.child[edge])];
    if (!chance) return "other";
    if (tables.edgeOptimal[edge]) return "played";
    return chance < 0.01 ? "rare" : "mistake";
  });
}

function colourMap() {
  const { policy, looks, lookOf } = colouring();
  const nodeLooks = nodeIds.map((node) =>
    (tables.cut?.[node] ? graph.looks.cut : looks[Math.max(...boardsOf[node].map(lookOf))]));
  nodeTiles.forEach((element, node) => paint(element, nodeLooks[node]));
  const kinds = edgeKinds(policy);
  const used = Object.keys(EDGE_WORDS).filter((kind) => kinds.includes(kind));
  show(edgeLayer, used.flatMap((kind) => ["dense", "sparse"].map((crowd) => {
    const many = kinds.filter((other) => other === kind).length > MANY_EDGES;
    const d = pathAlong((edge) => kinds[edge] === kind && crowds[edge] === crowd);
    return svg("path", { class: classes("edges", kind, crowd, many && "many"), d });
  })));
  const sample = (shape) => svg("svg", { viewBox: "0 0 20 14" }, shape);
  const swatch = (look) => sample(paint(svg("rect", { x: 1, y: 1, width: 18, height: 12, rx: 2 }), look));
  const listed = [...looks, graph.looks.cut];
  const line = (kind, words) => html("li", {}, sample(svg("path", { class: `edges ${kind}`, d: "M0 7h20" })), words);
  const entry = (label) => {
    const count = nodeLooks.filter(([name]) => name === label).length;
    const shades = listed.filter(([name]) => name === label);
    if (!count || shades.length === 1) return count && html("li", {}, swatch(shades[0]), `${label} (${count})`);
    return html("li", {}, `${label} (${count}), by the chance of a mistake: `,
      shades.map((shade) => html("span", {}, swatch(shade), shade[3])));
  };
  show(byId("map-legend"),
    [...new Set(listed.map(([label]) => label))].map(entry),
    isTree && line("best", "best line"),
    used.map((kind) => line(kind, EDGE_WORDS[kind])));
}

function markNode(node) {
  halo.setAttribute("d", pathAlong((edge) => tables.parent[edge] === node || tables.child[edge] === node));
  ring.style.display = node < 0 ? "none" : "";
  if (node < 0) return;
  const [x, y, size] = [tables.x[node], tables.y[node], tables.size[node]];
  fill(ring, { x: x - size / 2, y: y - halfHeight(node), width: size, height: 2 * halfHeight(node), rx: size / 12 });
}

byId("colouring").value = data.colourByAgent ? "agent" : "value";
byId("colouring").onchange = () => studied.announce();
studied.watchers.push(colourMap);
