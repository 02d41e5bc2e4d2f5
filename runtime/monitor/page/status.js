// The status page. Names and keys are the user's, so text only ever enters the document as text nodes.
"use strict";

/**
 * @typedef {{stage: number, name: string, kind: string, operator: string, place: string, instances: number,
 *   in_per_second: number, busy: number, blocked: number, state_bytes: ?number, watermark: ?number,
 *   kafka_lag: ?number}} Stage
 * @typedef {{from: number, to: number, per_second: number}} Edge
 * @typedef {{kind: string, message: string, hint: string, stage: number}} Finding
 * @typedef {{number: number, failed: boolean, time: number, duration: number, alignment: ?number,
 *   bytes: ?number}} Checkpoint
 * @typedef {{pipeline: string, phase: string, time: number, started_at: number, restarts: number, threads: number,
 *   progress: ?number, seconds_left: ?number, read: number, written: number, late: number, rejected: number,
 *   read_per_second: number, written_per_second: number, findings: Finding[], stages: Stage[], edges: Edge[],
 *   checkpoints: ?{completed: number, failed: number, latest: Checkpoint[]}}} Status
 * @typedef {{x: number, y: number}} Point
 */

const POLL_MILLIS = 1000;
const PATIENCE_MILLIS = 5000;
const TREND_POINTS = 60;
const LISTED_CHECKPOINTS = 4;
const CARD = { width: 216, height: 122, gapX: 76, gapY: 20 };

/** @type {{read: number[], written: number[]}} */
const trends = { read: [], written: [] };

// Elements.

/** @type {(tag: string, classes: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  made.append(...children);
  return made;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @type {(made: HTMLElement, style: Record<string, string>, title?: string) => HTMLElement} */
function styled(made, style, title = "") {
  Object.assign(made.style, style);
  if (title) made.title = title;
  return made;
}

/**
 * What is being selected stays as it is, so that it can be copied.
 * @type {(id: string, ...children: (Node | string)[]) => HTMLElement}
 */
function fill(id, ...children) {
  const parent = /** @type {HTMLElement} */ (document.getElementById(id));
  const selection = getSelection();
  const isSelected = selection && !selection.isCollapsed && parent.contains(selection.anchorNode);
  if (!isSelected) parent.replaceChildren(...children);
  return parent;
}

/** @type {(left: Node | string, right: string) => HTMLElement} */
const pair = (left, right) => element("div", "pair", element("span", "faint", left), element("span", "", right));

/** @type {(shares: Record<string, number>) => HTMLElement} */
function meter(shares) {
  const parts = Object.entries(shares).map(([tint, share]) => styled(element("div", tint), { width: percent(share) }));
  return element("div", "meter", ...parts);
}

// Numbers.

/** @type {(share: number) => string} */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @type {(count: number) => string} */
const whole = (count) => count.toLocaleString("en");

/** @type {(count: number, units?: string[]) => string} */
function rough(count, units = ["", "k", "M", "G", "T"]) {
  if (count >= 999.5 && units.length > 1) return rough(count / 1000, units.slice(1));
  return Number(count.toPrecision(3)) + units[0];
}

/** @type {(count: number) => string} */
const bytes = (count) => rough(count, [" B", " kB", " MB", " GB", " TB"]);

/** @type {(seconds: number) => string} */
function duration(seconds) {
  if (seconds < 0) return `-${duration(-seconds)}`;
  if (seconds < 1) return `${(1000 * seconds).toFixed(seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${whole(Math.round(seconds / 86400))} d`;
}

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

// The head of the page.

/** @type {(status: Status) => void} */
function showJob(status) {
  document.title = `${status.pipeline} - dflow`;
  fill("pipeline", status.pipeline);
  fill("phase", status.phase);
  const restarts = status.restarts ? `, after ${counted(status.restarts, "restart")}` : "";
  fill("age", `for ${duration(status.time - status.started_at)} on ${counted(status.threads, "thread")}${restarts}`);
  if (status.progress === null) return void fill("progress");
  const left = status.seconds_left === null ? "" : `${duration(status.seconds_left)} left`;
  fill("progress", pair(`${Math.floor(100 * status.progress)}% read`, left), meter({ busy: status.progress }));
}

/** @type {(finding: Finding) => HTMLElement} */
function findingItem({ kind, message, hint }) {
  return element("li", kind, element("div", "", message), element("div", "faint", `hint: ${hint}`));
}

/** @type {(title: string, rate: number, total: number, trend: number[]) => HTMLElement} */
function rateTile(title, rate, total, trend) {
  trend.push(rate);
  if (trend.length > TREND_POINTS) trend.shift();
  const top = Math.max(...trend) || 1;
  const points = trend.map((value, index) => `${index},${1 - value / top}`).join(" ");
  const frame = { viewBox: `0 0 ${Math.max(1, trend.length - 1)} 1`, preserveAspectRatio: "none" };
  const tile = totalTile(title, `${rough(rate)}/s`, counted(total, "row"));
  tile.append(shape("svg", frame, shape("polyline", { points })));
  return tile;
}

/** @type {(title: string, figure: string, note: string, isWorrying?: boolean) => HTMLElement} */
function totalTile(title, figure, note, isWorrying = false) {
  const parts = [element("span", "", title), element("strong", "", figure), element("span", "faint", note)];
  return element("div", isWorrying ? "total worrying" : "total", ...parts);
}

/** @type {(status: Status) => void} */
function showTotals(status) {
  fill(
    "totals",
    rateTile("Read", status.read_per_second, status.read, trends.read),
    rateTile("Written", status.written_per_second, status.written, trends.written),
    totalTile("Late", whole(status.late), "rows left out", status.late > 0),
    totalTile("Rejected", whole(status.rejected), "unreadable records", status.rejected > 0),
  );
}

// The graph.

/**
 * A stage stands to the right of all its inputs, and level with the first if there is room. Stages are listed after
 * their inputs. An edge runs level with its sender until the last gap, so that way is kept clear.
 * @type {(status: Status) => Map<number, Point>}
 */
function layOut({ stages, edges }) {
  /** @type {Map<number, number>} */
  const columns = new Map();
  /** @type {(stage: number) => number} */
  const columnOf = (stage) => columns.get(stage) ?? 0;
  /** @type {(stage: number) => number[]} */
  const inputsOf = (stage) => edges.filter(({ to }) => to === stage).map(({ from }) => from);
  for (const { stage } of stages) columns.set(stage, Math.max(-1, ...inputsOf(stage).map(columnOf)) + 1);

  const taken = new Set();
  const rows = new Map();
  const places = new Map();
  for (const { stage } of stages) {
    const column = columnOf(stage);
    const end = Math.max(column + 1, ...edges.filter(({ from }) => from === stage).map(({ to }) => columnOf(to)));
    /** @type {(row: number) => string[]} */
    const cells = (row) => Array.from({ length: end - column }, (_, step) => `${column + step},${row}`);
    let row = rows.get(inputsOf(stage)[0]) ?? 0;
    while (cells(row).some((cell) => taken.has(cell))) row++;
    for (const cell of cells(row)) taken.add(cell);
    rows.set(stage, row);
    places.set(stage, { x: column * (CARD.width + CARD.gapX), y: row * (CARD.height + CARD.gapY) });
  }
  return places;
}

/** @type {(stage: Stage, now: number) => HTMLElement[]} */
function stageFacts(stage, now) {
  const facts = [];
  if (stage.kafka_lag !== null) facts.push(pair("Kafka lag", whole(stage.kafka_lag)));
  if (stage.state_bytes !== null) facts.push(pair("state", bytes(stage.state_bytes)));
  if (stage.watermark !== null) facts.push(pair("watermark lag", duration(now - stage.watermark)));
  return facts;
}

/** @type {(status: Status, stage: Stage, place: Point) => HTMLElement} */
function stageCard(status, stage, place) {
  const isNamed = status.findings.some((finding) => finding.stage === stage.stage);
  const kind = `${stage.kind}${stage.instances > 1 ? ` ×${stage.instances}` : ""}`;
  const card = element(
    "div",
    isNamed ? "stage named" : "stage",
    element("div", "pair", element("b", "", `${stage.stage}. ${stage.name}`), element("span", "faint", kind)),
    element("code", "faint", stage.operator),
    meter({ busy: stage.busy, blocked: stage.blocked }),
    pair(`${percent(stage.busy)} busy`, stage.blocked >= 0.005 ? `${percent(stage.blocked)} blocked` : ""),
    ...stageFacts(stage, status.time),
  );
  const box = { left: `${place.x}px`, top: `${place.y}px`, width: `${CARD.width}px`, height: `${CARD.height}px` };
  return styled(card, box, `${stage.name}, at ${stage.place}\n${stage.operator}`);
}

/** @type {(edge: Edge, isBlocked: boolean, from: Point, to: Point) => SVGElement} */
function edgeShape(edge, isBlocked, from, to) {
  const [start, end] = [from.y + CARD.height / 2, to.y + CARD.height / 2];
  const [bend, middle, tip] = [to.x - CARD.gapX, to.x - CARD.gapX / 2, to.x - 2];
  const curve = `C${middle},${start} ${middle},${end} ${tip - 6},${end}`;
  const line = `M${from.x + CARD.width},${start} H${bend} ${curve} H${tip}`;
  return shape(
    "g",
    {},
    shape("path", { class: isBlocked ? "blocked" : "", d: `${line} m-6,-5 l6,5 l-6,5` }),
    shape("text", { x: middle, y: (start + end) / 2 - 9 }, `${rough(edge.per_second)}/s`),
  );
}

/** @type {(status: Status) => void} */
function showGraph(status) {
  const places = layOut(status);
  /** @type {(stage: number) => Point} */
  const placeOf = (stage) => /** @type {Point} */ (places.get(stage));
  const edges = status.edges.map((edge) => {
    const [sender, receiver] = [status.stages[edge.from - 1], status.stages[edge.to - 1]];
    const isBlocked = sender.blocked >= 0.5 && receiver.busy + receiver.blocked >= 0.5 / receiver.instances;
    return edgeShape(edge, isBlocked, placeOf(edge.from), placeOf(edge.to));
  });
  const cards = status.stages.map((stage) => stageCard(status, stage, placeOf(stage.stage)));
  styled(fill("graph", shape("svg", {}, ...edges), ...cards), {
    width: `${Math.max(...[...places.values()].map(({ x }) => x)) + CARD.width}px`,
    height: `${Math.max(...[...places.values()].map(({ y }) => y)) + CARD.height}px`,
  });
}

// Checkpoints.

/** @type {(checkpoint: Checkpoint, longest: number) => HTMLElement} */
function checkpointBar(checkpoint, longest) {
  const height = percent((checkpoint.alignment ?? 0) / (checkpoint.duration || 1));
  const bar = element("div", checkpoint.failed ? "failed" : "busy", styled(element("div", "blocked"), { height }));
  const title = `checkpoint ${checkpoint.number}: ${duration(checkpoint.duration)}`;
  return styled(bar, { height: percent(checkpoint.duration / longest) }, title);
}

/** @type {(checkpoint: Checkpoint, now: number) => HTMLElement} */
function checkpointRow({ number, failed, time, duration: took, alignment, bytes: size }, now) {
  const cells = [
    whole(number),
    `${duration(Math.max(0, now - time))} ago`,
    duration(took),
    alignment === null ? "" : duration(alignment),
    size === null ? "abandoned" : bytes(size),
  ];
  return element("tr", failed ? "failed" : "", ...cells.map((cell) => element("td", "", cell)));
}

/** @type {(status: Status) => void} */
function showCheckpoints({ checkpoints, time }) {
  if (!checkpoints) return void fill("checkpoints");
  const { completed, failed, latest } = checkpoints;
  const counts = element("span", "", `${whole(completed)} stored, ${whole(failed)} abandoned`);
  const keys = [element("span", "key busy", "duration"), element("span", "key blocked", "alignment")];
  const longest = Math.max(...latest.map((each) => each.duration)) || 1;
  const bars = element("div", "bars", ...latest.map((each) => checkpointBar(each, longest)));
  const titles = ["Number", "Ended", "Duration", "Alignment", "Size"].map((title) => element("th", "", title));
  const rows = latest.slice(0, LISTED_CHECKPOINTS).map((each) => checkpointRow(each, time));
  const table = element("table", "", element("tr", "", ...titles), ...rows);
  fill("checkpoints", element("h2", "", "Checkpoints", ...keys, counts), element("div", "history", bars, table));
}

/** @type {() => Promise<?Status>} */
async function fetchStatus() {
  const request = new AbortController();
  setTimeout(() => request.abort(), PATIENCE_MILLIS);
  try {
    return await (await fetch("status.json", { signal: request.signal })).json();
  } catch {
    return null;
  }
}

/** @type {() => Promise<void>} */
async function poll() {
  const status = await fetchStatus();
  setTimeout(poll, POLL_MILLIS);
  document.body.classList.toggle("lost", !status);
  if (!status) return void fill("phase", "ended, or out of reach");
  showJob(status);
  fill("findings", ...status.findings.map(findingItem));
  showTotals(status);
  showGraph(status);
  showCheckpoints(status);
}

poll();
