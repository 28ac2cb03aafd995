// Uploads, with a note for each above the page. They go one after another, also while the user looks at other pages.

import { create, query } from "./api.js";
import { fillWith, h, link } from "./dom.js";
import { inWords } from "./words.js";

const UNFINISHED = "hyperplain-uploads";
const tray = document.querySelector("#uploads");
/** By note: the name of its file. */
const unfinished = new Map();
let queue = Promise.resolve();

export const isIdle = () => unfinished.size === 0;

const quietButton = (text, onclick) => h("button", { class: "quiet", onclick }, text);

function tell(note, kind, text, ...controls) {
  note.className = `notice ${kind}`;
  fillWith(note, h("span", {}, text), kind === "busy" ? controls : quietButton("Dismiss", () => note.remove()));
}

function transfer(file, options, note, signal, cancel) {
  const bar = h("progress", { value: 0, "aria-label": `Sent of ${file.name}` });
  // Once the server has the whole file, it stores it in any case.
  const onProgress = (share) => (share < 1 ? (bar.value = share) : tell(note, "busy", `Reading ${file.name}…`));
  tell(note, "busy", `Sending ${file.name}…`, bar, cancel);
  return create(`/v1/datasets?${query({ name: file.name, ...options })}`, file, { signal, onProgress });
}

/** Resolves to the dataset, or to null if the user cancels. Its note stays unless the caller removes it. */
export async function upload(file, options, note) {
  const stop = new AbortController();
  const finish = () => {
    unfinished.delete(note);
    sessionStorage.setItem(UNFINISHED, JSON.stringify([...unfinished.values()]));
  };
  const cancel = quietButton("Cancel", () => {
    stop.abort();
    finish();
    tell(note, "", `${file.name} was cancelled.`);
  });
  tell(note, "busy", `${file.name} is waiting.`, cancel);
  tray.append(note);
  sessionStorage.setItem(UNFINISHED, JSON.stringify([...unfinished.set(note, file.name).values()]));
  const started = queue.then(() => (stop.signal.aborted ? null : transfer(file, options, note, stop.signal, cancel)));
  queue = started.catch(() => {});
  try {
    const dataset = await started;
    if (!dataset) return null;
    const open = link(`datasets/${dataset.id}`, file.name);
    open.onclick = () => note.remove();
    tell(note, "done", [open, " is ready."]);
    return dataset;
  } catch (error) {
    if (stop.signal.aborted) return null;
    tell(note, "error", `${file.name} was not read. ${inWords(error.message)}`);
    throw error;
  } finally {
    finish();
  }
}

// The browser asks before a reload ends an upload, and the next page says which ones it ended.
addEventListener("beforeunload", (event) => isIdle() || event.preventDefault());
for (const name of JSON.parse(sessionStorage.getItem(UNFINISHED)) ?? []) {
  tell(
    tray.appendChild(h("p")),
    "error",
    `The upload of ${name} was interrupted when the page closed. Choose it again.`,
  );
}
sessionStorage.removeItem(UNFINISHED);
