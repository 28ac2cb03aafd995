// The form that takes a file, with its reading options.

import { isReadable } from "../api.js";
import { actions, h } from "../dom.js";
import { errorBox, fields, filledIn, ignoreRepeat, more, optionInput, optionSelect } from "../forms.js";
import { isIdle, upload } from "../tray.js";
import { inWords } from "../words.js";

/** By dataset: the file and the options that it was read from, until the tab is reloaded. */
export const sources = new Map();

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
    take([...event.dataTransfer.files]);
  };
  return zone;
}

/** With `again`, it has no drop zone, and reads that file, or else one that it asks for. */
export function uploadForm(again) {
  // The file that the options in the form were last used for.
  let latest = again?.file;
  const [chooser, errors] = [h("input", { type: "file", multiple: !again, hidden: Boolean(again) }), errorBox()];
  const controls = fields(layoutOptions(), cellOptions());
  const folded = again ? controls : more("Reading options", controls);
  const retry = h("button", { hidden: !again, onclick: ignoreRepeat }, "Read the file again");
  let restored = {};
  const showOptions = (options = {}) => {
    restored = options;
    form.reset();
    for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
  };
  const read = async (file, options) => {
    const note = h("p");
    try {
      const dataset = await upload(file, options, note);
      if (!dataset) return;
      sources.set(dataset.id, { file, options });
      if (!form.isConnected || !isIdle() || errors.textContent) return;
      note.remove();
      location.hash = `#/datasets/${dataset.id}`;
    } catch (error) {
      if (!form.isConnected || errors.textContent) return;
      note.remove();
      errors.textContent = `${file.name}: ${inWords(error.message)}`;
      [latest, folded.open, retry.hidden] = [file, true, false];
      showOptions(options);
    }
  };
  // Options hold for the files that they were set for, and never for the next one.
  const take = (files) => {
    const areAnothers = !again && latest && files.some(({ name }) => name !== latest.name);
    const isForThese = ([name, value]) => !areAnothers || value !== restored[name];
    const options = Object.fromEntries(Object.entries(filledIn(form)).filter(isForThese));
    errors.textContent = "";
    if (!again) {
      [latest, retry.hidden] = [null, true];
      showOptions();
    }
    return Promise.all(files.map((file) => read(file, options)));
  };
  chooser.onchange = () => {
    take([...chooser.files]);
    // Choosing the same file again would otherwise be no change.
    chooser.value = "";
  };
  const readAgain = async () => {
    if (latest && (await isReadable(latest))) return take([latest]);
    if (latest) errors.textContent = `${latest.name} has changed on disk. Choose it again.`;
    chooser.click();
  };
  const onsubmit = async (event) => {
    event.preventDefault();
    if (retry.hidden || retry.ariaBusy === "true") return;
    retry.ariaBusy = "true";
    await readAgain();
    retry.ariaBusy = "false";
  };
  const form = h("form", { onsubmit }, again ? chooser : dropZone(chooser, take), errors, folded, actions(retry));
  showOptions(again?.options);
  return form;
}
