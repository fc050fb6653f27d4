"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const status = document.getElementById("status");

// One element plays every sound, so that a new one stops the last.
const audio = document.body.appendChild(new Audio());
let playing = null;

function stop() {
  audio.pause();
  playing?.classList.remove("playing");
  playing = null;
}

function play(button) {
  const again = button === playing;
  stop();
  if (again) return;
  playing = button;
  button.classList.add("playing");
  audio.src = data.sounds[button.dataset.sound];
  audio.currentTime = Number(button.dataset.start ?? 0);
  // It is rejected when the next tap cuts it short. A real fault also fires "error".
  audio.play().catch(() => {});
  const watch = () => {
    if (playing !== button) return;
    if (audio.currentTime >= Number(button.dataset.end)) stop();
    else requestAnimationFrame(watch);
  };
  if (button.dataset.end) watch();
}

audio.addEventListener("ended", () => {
  playing?.classList.add("played");
  stop();
});
audio.addEventListener("error", () => {
  stop();
  status.textContent = "That sound cannot be played. Keep the page and its folder of audio together.";
});

// A phone may close the page at any time, so unsaved marks are kept in the browser, where it allows that.
const store = `phrasebox ${data.identity}`;
const listed = (keys) => JSON.stringify([...keys].sort());
let saved = listed(data.earlier);
let marked = new Set(data.earlier);
try {
  marked = new Set(JSON.parse(localStorage.getItem(store) ?? saved).filter((key) => key in data.marks));
} catch {}

function show() {
  for (const button of document.querySelectorAll("[data-mark]")) {
    button.setAttribute("aria-pressed", marked.has(button.dataset.mark));
  }
  status.textContent = `${marked.size} marked${listed(marked) === saved ? "" : ", not saved"}`;
}

function toggle(key) {
  if (!marked.delete(key)) marked.add(key);
  try {
    localStorage.setItem(store, listed(marked));
  } catch {}
  show();
}

function save() {
  const { name, format, version } = data.file;
  const lines = [...marked].map((key) => JSON.stringify(data.marks[key])).join(",\n");
  const text = `{"format": "${format}", "version": ${version}, "wrong": [\n${lines}\n]}\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = name;
  link.click();
  saved = listed(marked);
  status.textContent = `Put ${name} ${data.place}, and learn again.`;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.sound) play(button);
  else if (button?.dataset.mark) toggle(button.dataset.mark);
  else if (button?.id === "download") save();
});
window.addEventListener("beforeunload", (event) => {
  if (listed(marked) !== saved) event.preventDefault();
});
show();
