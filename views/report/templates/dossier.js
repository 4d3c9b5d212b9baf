// One agent at the end of its training: its refutations to step through, and its worst mistakes.

function stepper(agent, { seat, title, boards, columns, summary, steps }) {
  const policy = agent.stages.at(-1);
  const card = html("div", { class: "card refutation", "data-seat": seat, tabindex: 0, role: "group", "aria-label": title });
  const status = html("p", { role: "status" });
  const moveAt = (step) => step >= 0 && moveOf(boards[step], columns[step]);
  const view = (step) => {
    const own = SEATS[seatOf(boards[step])] === seat;
    return boardView(boards[step], { agent, policy: own && policy, values: true, chosen: moveAt(step), latest: moveAt(step - 1) });
  };
  const onPaper = html("ol", { class: "on-paper" }, steps.map((words, step) => html("li", {}, view(step), html("b", {}, `${step + 1}. `), words)));
  const draw = (step) => {
    const goTo = (other) => other >= 0 && other < boards.length && (() => draw(other));
    card.onkeydown = (event) => {
      const other = { ArrowLeft: step - 1, ArrowRight: step + 1, Home: 0, End: columns.length }[event.key];
      if (other === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      if (goTo(other)) draw(other);
    };
    status.textContent = steps[step];
    show(card,
      html("h3", {}, title),
      note(`Moves: ${summary}`),
      html("div", { class: "controls" },
        button("previous", goTo(step - 1), {}, "← Previous"),
        button("next", goTo(step + 1), {}, "Next →"),
        `Ply ${step} of ${columns.length}`),
      view(step),
      status,
      SEATS[seatOf(boards[step])] === seat && caveats(policy, boards[step]));
  };
  draw(0);
  return [card, html("div", { class: "on-paper story" }, html("h3", {}, `${title}: ${summary}`), onPaper)];
}

/** `onOpen`, if it is given, shows a board in the graph, if the graph has it. */
function dossierParts(agent, onOpen) {
  const policy = agent.stages.at(-1);
  const exhibit = ({ board, column, lines }) => html("div", { class: "card" },
    boardView(board, { agent, policy, values: true, chosen: moveOf(board, column) }),
    lines.map((line) => html("p", {}, line)),
    onOpen && tables.node[board] >= 0 && button(`open-${board}`, () => onOpen(board), {}, "Open in the graph"));
  return [
    html("div", { class: "cards" }, agent.refutations.flatMap((refutation) => stepper(agent, refutation))),
    agent.mistakes.length && html("h3", {}, "Its most telling mistakes"),
    html("div", { class: "gallery" }, agent.mistakes.map(exhibit)),
  ];
}
