// The open position: each move's true value beside the agent's probability.

const visited = [{ board: tables.nodeBoard[0], node: 0 }];
const openedNode = () => visited.at(-1).node;
const linked = (node, near, far) => edgeIds.filter((edge) => near[edge] === node).map((edge) => far[edge]);

/** Of a tree's nodes with this board, the one below the open node. */
function nodeOf(board) {
  const below = linked(openedNode(), tables.parent, tables.child);
  return below.find((node) => tables.nodeBoard[node] === board) ?? tables.node[board];
}

function openBoard(board, node = nodeOf(board)) {
  if (board !== visited.at(-1).board || node !== openedNode()) visited.push({ board, node });
  bringIntoView(node);
  inspect();
}

/** Open a node on the board that gives it its colour. */
function openNode(node) {
  const { lookOf } = colouring();
  const worse = (a, b) => (lookOf(b) > lookOf(a) ? b : a);
  openBoard(boardsOf[node].reduce(worse, tables.nodeBoard[node]), node);
}

function goBack() {
  visited.pop();
  openBoard(visited.at(-1).board, openedNode());
}

/** On a narrow screen the open board lies below the graph. */
const revealInspector = () => byId("inspector").querySelector(".board").scrollIntoView({ block: "nearest" });

function inspect() {
  const [{ board }, { agent, policy }] = [visited.at(-1), studied];
  const images = boardsOf[openedNode()] ?? [];
  const { looks, lookOf } = colouring();
  const image = (other) => button(`image-${other}`, () => openBoard(other),
    { "aria-pressed": other === board, "aria-label": `${positionOf(other)}: ${looks[lookOf(other)][0]}` },
    svg("svg", { viewBox: `0 0 ${TILE_WIDTH} ${TILE_HEIGHT}` }, paint(tile(other), looks[lookOf(other)])));
  const answered = policy && answerOf(policy, board).asked;
  markNode(openedNode());
  show(byId("inspector"),
    html("h3", { role: "status" }, outlook(board)),
    boardView(board, { agent, policy, values: true, onMove: (move) => () => openBoard(move.next) }),
    html("p", { class: "note" }, html("code", {}, positionOf(board))),
    !isOver(board) && note(`✓ marks an optimal move.${answered ? ` A percentage is the chance that ${agent.name} plays the move.` : ""}`),
    policy && caveats(policy, board),
    movesOf(board).some((move) => move.next < 0) && note("A dashed move leads outside the part that this page holds."),
    images.length > 1 && [note(`The ${images.length} boards of this class:`), html("div", { class: "images" }, images.slice(0, 24).map(image))],
    html("div", { class: "controls" }, button("back", visited.length > 1 && goBack, {}, "Back")));
}

/** The nearest node in a direction: along the row, or along an edge. */
function neighbour(node, key) {
  const beside = (other) => tables.level[other] === tables.level[node];
  const offset = (other) => tables.x[other] - tables.x[node];
  const candidates = {
    ArrowLeft: () => nodeIds.filter((other) => beside(other) && offset(other) < 0),
    ArrowRight: () => nodeIds.filter((other) => beside(other) && offset(other) > 0),
    ArrowUp: () => linked(node, tables.child, tables.parent),
    ArrowDown: () => linked(node, tables.parent, tables.child),
  }[key]();
  const distance = (other) => Math.hypot(offset(other), tables.y[other] - tables.y[node]);
  const nearness = key === "ArrowLeft" || key === "ArrowRight" ? (other) => Math.abs(offset(other)) : distance;
  return candidates.sort((a, b) => nearness(a) - nearness(b))[0] ?? node;
}

map.onclick = (event) => {
  const node = event.target.closest(".node")?.dataset.node;
  if (!node || dragged >= 6) return;
  openNode(Number(node));
  revealInspector();
};
map.onkeydown = (event) => {
  const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key.startsWith("Arrow")) openNode(neighbour(Math.max(openedNode(), 0), event.key));
  else if (factor !== undefined) zoomAt(openedNode(), factor);
  else return;
  event.preventDefault();
};
byId("zoom-in").onclick = () => zoomAt(openedNode(), 1.6);
byId("zoom-out").onclick = () => zoomBy(1 / 1.6);
byId("zoom-fit").onclick = () => zoomBy(0);
studied.watchers.push(inspect);
