// Uploads. They go one after another, also while the user looks at other pages.

import { isReadable, post, query } from "../api.js";
import { actions, fillWith, h, link } from "../dom.js";
import { errorBox, fields, filledIn, more, optionInput, optionSelect } from "../forms.js";
import { inWords } from "../words.js";

const tray = document.querySelector("#uploads");
/** By dataset: the file and the options that it was read from, until the tab is reloaded. */
export const sources = new Map();
let line = Promise.resolve();
let unfinished = 0;

/** Those that scoring a file takes too. */
export const layoutOptions = () => [
  optionSelect("delimiter", "Detect"),
  optionSelect("header", "Detect"),
  optionSelect("decimal", "Detect"),
  optionSelect("dates", "Detect"),
  optionInput("skip_rows", { type: "number", min: 0 }),
  optionInput("encoding", { placeholder: "windows-1252" }),
  optionInput("sheet"),
];

const cellOptions = () => [
  optionSelect("bad_rows", "Refuse the file"),
  optionInput("also_missing", { placeholder: "-999,pending" }),
  optionInput("missing", { placeholder: "?" }),
  optionInput("types", { placeholder: "zip:category" }),
];

/** Resolves to the dataset. Its note in the tray stays unless the caller removes it. */
async function upload(file, options, note) {
  const tell = (kind, ...text) => {
    note.className = `notice ${kind}`;
    const dismiss = h("button", { class: "quiet", onclick: () => note.remove() }, "Dismiss");
    fillWith(note, h("span", {}, text), kind !== "busy" && dismiss);
  };
  const start = () => {
    tell("busy", `Reading ${file.name}…`);
    return post(`/v1/datasets?${query({ name: file.name, ...options })}`, file);
  };
  tell("busy", `${file.name} is waiting.`);
  tray.append(note);
  unfinished += 1;
  const started = line.then(start);
  line = started.catch(() => {});
  try {
    const dataset = await started;
    sources.set(dataset.id, { file, options });
    const open = link(`datasets/${dataset.id}`, file.name);
    open.onclick = () => note.remove();
    tell("done", open, " is ready.");
    return dataset;
  } catch (error) {
    tell("error", `${file.name} was not read. ${inWords(error.message)}`);
    throw error;
  } finally {
    unfinished -= 1;
  }
}

function dropZone(chooser, take) {
  const zone = h(
    "label",
    { class: "drop" },
    h("strong", {}, "Drop a table here"),
    "or choose a file: CSV, Excel, OpenDocument, JSON, Parquet or Arrow",
    chooser,
  );
  zone.ondragover = zone.ondragleave = (event) => {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
  };
  zone.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    [...event.dataTransfer.files].forEach(take);
  };
  return zone;
}

/** With `again`, it has no drop zone, and reads that file, or else one that it asks for. */
export function uploadForm(again) {
  let latest = again?.file;
  const [chooser, errors] = [h("input", { type: "file", multiple: !again, hidden: Boolean(again) }), errorBox()];
  const controls = fields(layoutOptions(), cellOptions());
  const options = again ? controls : more("Reading options", controls);
  const retry = h("button", { hidden: !again }, "Read the file again");
  const take = async (file) => {
    const note = h("p");
    errors.textContent = "";
    try {
      const dataset = await upload(file, filledIn(form), note);
      if (!form.isConnected || unfinished > 0 || errors.textContent) return;
      note.remove();
      location.hash = `#/datasets/${dataset.id}`;
    } catch (error) {
      if (!form.isConnected || errors.textContent) return;
      note.remove();
      errors.textContent = `${file.name}: ${inWords(error.message)}`;
      [latest, options.open, retry.hidden] = [file, true, false];
    }
  };
  chooser.onchange = () => {
    [...chooser.files].forEach(take);
    // Choosing the same file again would otherwise be no change.
    chooser.value = "";
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (latest && (await isReadable(latest))) return take(latest);
    if (latest) errors.textContent = `${latest.name} has changed on disk. Choose it again.`;
    chooser.click();
  };
  const form = h("form", { onsubmit }, again ? chooser : dropZone(chooser, take), errors, options, actions(retry));
  for (const [name, value] of Object.entries(again?.options ?? {})) form.elements[name].value = value;
  return form;
}
