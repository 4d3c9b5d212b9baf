// A game against an opponent that only this section chooses.
// A turn is a board, the move made on it, and for the agent's turns the policy that made it.

const THINKING_MS = 450;
const opponent = new Choice("play");
const bout = { agent: null, turns: [], undone: [], stopped: null, timer: null };
const yourSeat = () => byId("seat").selectedIndex;
const startBoard = () => data.starts[byId("start").selectedIndex];
const currentBoard = () => bout.turns.at(-1)?.move.next ?? startBoard();
const isYours = (turn) => !turn.policy;
const isMistake = (turn) => isYours(turn) && !turn.move.optimal;

function playMove(move, policy) {
  bout.turns.push({ board: currentBoard(), move, policy });
  carryOn();
}

function agentMoves() {
  const [board, { policy }] = [currentBoard(), opponent];
  const { failure, asked } = answerOf(policy, board);
  const moves = movesOf(board);
  let draw = Math.random() * moves.reduce((sum, move) => sum + chanceOf(policy, move.id), failure);
  const move = moves.find(({ id }) => (draw -= chanceOf(policy, id)) < 0);
  if (move) return playMove(move, policy);
  const words = asked ? "The agent failed to move, so you win." : "The agent was not asked about this board, so the game stops.";
  bout.stopped = { board, policy, words };
  drawBout();
}

function carryOn() {
  clearTimeout(bout.timer);
  bout.stopped = null;
  const board = currentBoard();
  if (!isOver(board) && seatOf(board) !== yourSeat()) bout.timer = setTimeout(agentMoves, THINKING_MS);
  drawBout();
}

function restart() {
  [bout.agent, bout.turns, bout.undone] = [opponent.agent, [], []];
  for (const option of byId("seat").options) option.disabled = !bout.agent.seats.includes(1 - option.index);
  if (byId("seat").selectedOptions[0].disabled) byId("seat").selectedIndex = 1 - yourSeat();
  carryOn();
}

function undo() {
  if (!bout.turns.some(isYours)) return;
  bout.undone.push(...bout.turns.splice(bout.turns.findLastIndex(isYours)).filter(isMistake));
  carryOn();
}

function statusOf(board) {
  if (bout.stopped) return bout.stopped.words;
  if (!isOver(board)) return seatOf(board) === yourSeat() ? `Your move, as ${SEATS[yourSeat()]}.` : "The agent is choosing.";
  if (!winnerOf(board)) return "A draw.";
  return winnerOf(board) === SEATS[yourSeat()] ? "You win." : "The agent wins.";
}

function review(agent) {
  const mistakes = [...bout.undone, ...bout.turns.filter(isMistake)];
  const doomed = winnerOf(startBoard()) === SEATS[1 - yourSeat()] && winnerOf(currentBoard()) === winnerOf(startBoard());
  const praise = doomed ? "You made no mistake: this game was lost from the start." : "Every move of yours was optimal.";
  if (!mistakes.length) return bout.turns.some(isYours) && html("p", {}, praise);
  const card = (turn) => {
    const { board, move } = turn;
    const better = movesOf(board).filter((legal) => legal.optimal).map((legal) => `${nameOf(legal, agent)} (${legal.value})`);
    const takenBack = bout.undone.includes(turn) ? ", and took it back" : "";
    return html("div", { class: "card" }, boardView(board, { agent, values: true, chosen: move }),
      html("p", {}, `Here you played ${nameOf(move, agent)} (${move.value})${takenBack}. Optimal: ${better.join(", ")}.`));
  };
  return [html("h3", {}, "Your mistakes"), html("div", { class: "gallery" }, mistakes.map(card))];
}

function drawBout() {
  const [board, { policy, agent }, values] = [currentBoard(), opponent, byId("hints").checked];
  const over = isOver(board) || bout.stopped;
  const yours = !over && seatOf(board) === yourSeat();
  byId("status").textContent = statusOf(board);
  byId("undo").setAttribute("aria-disabled", !bout.turns.some(isYours));
  show(byId("game"), boardView(board, {
    agent,
    policy: (!yours || byId("advice").checked) && policy,
    values: values && yours,
    latest: bout.turns.at(-1)?.move,
    onMove: (move) => yours && (() => playMove(move)),
  }));
  show(byId("review"), over && review(agent));
  const last = bout.stopped ?? bout.turns.findLast((turn) => !isYours(turn));
  const shown = last ?? { board: startBoard(), policy };
  const title = last?.move ? `How ${agent.name} chose ${nameOf(last.move, agent)}` : `How ${agent.name} ${last ? "stopped" : "would start"}`;
  show(byId("thinking"),
    html("h3", {}, title),
    boardView(shown.board, { agent, policy: shown.policy, values, chosen: shown.move }),
    caveats(shown.policy, shown.board),
    shown.policy.label && note(`${shown.policy.label}. The slider changes how it plays from now on.`));
}

function sitDown() {
  byId("seat").selectedIndex = seatOf(startBoard());
  restart();
}

function endgameName(board, index) {
  const result = winnerOf(board) ? `${winnerOf(board)} wins in ${tables.distance[board]}` : "a draw";
  return `Endgame ${index + 1}: ${result}, ${SEATS[seatOf(board)]} to move`;
}

byId("start").append(...data.starts.map((board, index) => html("option", {}, endgameName(board, index))));
byId("start").onchange = sitDown;
byId("seat").onchange = byId("restart").onclick = restart;
byId("hints").onchange = byId("advice").onchange = drawBout;
byId("undo").onclick = undo;
opponent.watchers.push(() => (bout.agent === opponent.agent ? drawBout() : restart()));
sitDown();
opponent.announce();
