// Learning curves, placed by curves.py. A line has its own colour and its own shape of point.

const { charts, learners } = data.curves;
const LINE_COLOURS = ["#0080c8", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "var(--ink)", "#888888", "#8a5cd6", "#99772e"];
const POINTS = [
  "m-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0", "m-3-3h6v6h-6z", "m0-4l4 7h-8z", "m0 4l4-7h-8z",
  "m0-4l4 4l-4 4l-4-4z", "m-4 0h8m-4-4v8", "m-3-3l6 6m0-6l-6 6", "m4 0l-7 4v-8z",
];
const PLOT = { left: 68, right: 392, top: 6, bottom: 306 };
const exponents = learners.flatMap((learner) => learner.games.map(Math.log10));
const firstExponent = Math.min(...exponents) - 0.1;
const lastExponent = Math.max(firstExponent + 1, Math.max(...exponents) + 0.1);
const plotX = (exponent) => PLOT.left + ((PLOT.right - PLOT.left) * (exponent - firstExponent)) / (lastExponent - firstExponent);
const plotY = (height) => PLOT.bottom - (PLOT.bottom - PLOT.top) * height;
const counted = (number) => number.toLocaleString("en");
let pickedLearner = null;

function curveLine(learner, points, marked = points) {
  const index = learners.indexOf(learner);
  const colour = LINE_COLOURS[index % LINE_COLOURS.length];
  const shape = POINTS[index % POINTS.length];
  const faded = pickedLearner && pickedLearner !== learner;
  return svg("g", { class: classes("curve", faded && "faded"), style: `stroke: ${colour}; fill: ${colour}` },
    svg("polyline", { points: points.join(" "), fill: "none", "stroke-width": 1.5 }),
    svg("path", { d: marked.map((point) => `M${point}${shape}`).join("") }));
}

function axesOf({ ticks, bands }) {
  const label = (y, text) => svg("text", { x: PLOT.left - 6, y: y + 4, "text-anchor": "end" }, text);
  const below = (x, y, text) => svg("text", { x, y: PLOT.bottom + y, "text-anchor": "middle" }, text);
  const parts = [below((PLOT.left + PLOT.right) / 2, 40, "Training games (log scale)")];
  for (const [low, high, share] of bands) {
    const middle = plotY((low + high) / 2);
    parts.push(label(middle - 7, "exactly"), label(middle + 7, share),
      svg("path", { class: "band", d: `M${PLOT.left} ${plotY(low)}H${PLOT.right}V${plotY(high)}H${PLOT.left}` }));
  }
  for (const [height, share] of ticks) {
    parts.push(label(plotY(height), share), svg("path", { class: "rule", d: `M${PLOT.left} ${plotY(height)}H${PLOT.right}` }));
  }
  for (let exponent = Math.ceil(firstExponent); exponent <= lastExponent; exponent++) {
    parts.push(below(plotX(exponent), 20, (10 ** exponent).toLocaleString("en", { notation: "compact" })),
      svg("path", { class: "rule", d: `M${plotX(exponent)} ${PLOT.top}V${PLOT.bottom + 5}` }));
  }
  return parts;
}

function chartView(chart, which) {
  const lines = learners.map((learner, i) => learner.games.map((games, at) =>
    ({ learner, at, x: plotX(Math.log10(games)), y: plotY(chart.heights[i][at]) })));
  const readout = html("p", { class: "note readout", role: "status" }, "Point at a checkpoint, or tap it.");
  const spot = svg("circle", { class: "spot", r: 0 });
  const read = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
    const away = (point) => Math.hypot(point.x - x, point.y - y);
    const shown = lines.flat().filter((point) => !pickedLearner || point.learner === pickedLearner);
    const { learner, at, x: cx, y: cy } = shown.reduce((a, b) => (away(b) < away(a) ? b : a));
    fill(spot, { cx, cy, r: 7 });
    readout.textContent = `${learner.name} after ${counted(learner.games[at])} games: ${learner.shares[which][at]}, `
      + `with ${counted(learner.faulty[at])} faulty position${learner.faulty[at] === 1 ? "" : "s"}.`;
  };
  const attributes = { viewBox: "0 0 404 352", role: "img", "aria-label": `${chart.title} over training` };
  return html("div", {}, html("h3", {}, chart.title),
    svg("svg", { ...attributes, onpointermove: read, onpointerdown: read }, axesOf(chart),
      lines.map((points) => curveLine(points[0].learner, points.map(({ x, y }) => [x, y]))), spot),
    readout);
}

function checkpointTable({ name, milestone, games, faulty, shares }) {
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return [
    html("p", { class: "verdict" }, `${name} is ${milestone || "not optimal at its last checkpoint"}.`),
    html("table", {},
      html("thead", {}, row("th", ["Games", "Faulty", ...charts.map((chart) => chart.title)])),
      html("tbody", {}, games.map((played, at) => row("td", [counted(played), counted(faulty[at]), ...shares.map((line) => line[at])])))),
  ];
}

function drawCurves() {
  const pick = (learner) => () => {
    pickedLearner = pickedLearner === learner ? null : learner;
    drawCurves();
  };
  show(byId("curves-legend"), learners.map((learner, i) =>
    button(`learner-${i}`, pick(learner), { "aria-pressed": learner === pickedLearner },
      svg("svg", { viewBox: "0 0 26 12", "aria-hidden": true }, curveLine(learner, [[0, 6], [26, 6]], [[13, 6]])),
      learner.name, learner.milestone && html("span", { class: "note" }, ` ${learner.milestone}`))));
  show(byId("curves"), charts.map(chartView));
  show(byId("checkpoints"), pickedLearner && checkpointTable(pickedLearner));
}

drawCurves();
