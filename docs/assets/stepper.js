// Draws the runs that docs/hooks/stepper.py computed. No learning happens here.
"use strict";

for (const root of document.querySelectorAll(".stepper")) {
  const runs = JSON.parse(root.querySelector("script").textContent);
  root.insertAdjacentHTML("beforeend", `
    <div class="controls">
      <select aria-label="Data set"></select>
      <button class="back">Back</button>
      <button class="play">Play</button>
      <button class="step">Step</button>
      <input type="range" min="0" value="0" aria-label="Update">
    </div>
    <div class="panels">
      <svg class="plane" viewBox="0 0 300 300" role="img"
           aria-label="The points, the line, and a ring on the point just corrected"></svg>
      <svg class="chart" viewBox="0 0 300 300" role="img"></svg>
    </div>
    <p class="caption" aria-live="polite"></p>`);
  const [choice, slider, play, plane, chart, caption] =
    ["select", "input", ".play", ".plane", ".chart", ".caption"].map((q) => root.querySelector(q));
  let timer = null;

  const through = (points, place) => points.map((point) => place(point).join()).join(" ");
  const polyline = (points, place, kind) =>
    `<polyline class="${kind}" points="${through(points, place)}"/>`;
  const text = (x, y, words, anchor = "start") =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;

  function drawPlane(run, t) {
    const place = ([a, b]) => [150 + (150 * a) / run.reach, 150 - (150 * b) / run.reach];
    const step = run.steps[t];
    const marks = run.X.map(place).map(([x, y], row) =>
      (run.y[row] > 0
        ? `<circle class="positive" cx="${x}" cy="${y}" r="4.5"/>`
        : `<path class="negative" d="M${x - 4},${y - 4}l8,8m0,-8l-8,8"/>`) +
      (row === step.row ? `<circle class="ring" cx="${x}" cy="${y}" r="11"/>` : ""));
    plane.innerHTML = [
      `<rect class="frame" width="300" height="300"/>`,
      `<polygon class="side" points="${through(step.side, place)}"/>`,
      polyline(t ? run.steps[t - 1].line : [], place, "before"),
      polyline(step.pocket ?? [], place, "pocket"),
      polyline(step.line, place, "now"),
      ...marks,
    ].join("");
  }

  function drawChart(run, t) {
    const lines = [...run.limits, ...run.curves];
    const most = (axis) => Math.max(...lines.flatMap((line) => line.points.map((p) => p[axis])));
    const [right, top] = [most(0), most(1)];
    const place = ([a, b]) => [34 + (258 * a) / right, 268 - (204 * b) / top];
    const kind = (line) => line.kind + (run.limits.includes(line) ? " limit" : "");
    const key = lines.map((line, k) => {
      const [x, y] = [34 + 130 * (k % 2), 32 + 17 * Math.floor(k / 2)];
      const name = line.name.replace("_f", `<tspan dy="3" font-size="10">f</tspan><tspan dy="-3">`);
      return polyline([[x, y], [x + 24, y]], (p) => p, kind(line)) + text(x + 30, y + 4, name);
    });
    chart.setAttribute("aria-label", `${lines.map((line) => line.name).join(", ")}, by update`);
    chart.innerHTML = [
      text(163, 14, run.title, "middle"),
      ...key,
      polyline([[0, top], [0, 0], [right, 0]], place, "axis"),
      text(29, 68, +top.toPrecision(2), "end"),
      text(29, 282, 0, "end"),
      text(163, 286, "updates t", "middle"),
      text(296, 286, +right.toPrecision(3), "end"),
      ...run.limits.map((line) => polyline(line.points, place, kind(line))),
      ...run.curves.map((line) => {
        const [x, y] = place(line.points[t]);
        return polyline(line.points.slice(0, t + 1), place, line.kind) +
          `<circle class="${line.kind}" cx="${x}" cy="${y}" r="3"/>`;
      }),
    ].join("");
  }

  function show(wanted) {
    const run = runs[choice.selectedIndex];
    slider.max = run.steps.length - 1;
    slider.value = wanted;
    const t = slider.valueAsNumber;
    drawPlane(run, t);
    drawChart(run, t);
    caption.textContent = run.steps[t].text;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  }

  function move(to) {
    pause();
    show(to);
  }

  play.onclick = () => {
    if (timer) return pause();
    if (slider.value === slider.max) show(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(slider.valueAsNumber + 1);
      if (slider.value === slider.max) pause();
    }, Math.min(900, 15000 / slider.max));
  };
  root.querySelector(".back").onclick = () => move(slider.valueAsNumber - 1);
  root.querySelector(".step").onclick = () => move(slider.valueAsNumber + 1);
  slider.oninput = () => move(slider.valueAsNumber);
  choice.onchange = () => move(0);
  root.onkeydown = ({ key, target }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && target.matches("button")) move(slider.valueAsNumber + by);
  };
  choice.append(...runs.map((run) => new Option(run.name)));
  choice.selectedIndex = +root.dataset.first;
  show(0);
}
