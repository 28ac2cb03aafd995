// Controls, and the actions behind them.

import { newest, send } from "./api.js";
import { actions, h } from "./dom.js";
import { counted, datasetName, modelName, shortId, when } from "./format.js";
import { choicesOf, inWords, labelOf } from "./words.js";

export const fields = (...children) => h("div", { class: "fields" }, children);
export const input = (label, name, attributes = {}) => h("label", {}, label, h("input", { name, ...attributes }));
export const tick = (label, attributes) =>
  h("label", { class: "tick" }, h("input", { type: "checkbox", ...attributes }), label);
export const more = (title, ...children) => h("details", {}, h("summary", {}, title), children);

/** `options` are pairs of a value and its text. */
export function select(label, name, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("label", {}, label, h("select", { name, "aria-label": label }, options.map(option)));
}

/** The controls for one of the API's options, under the name that messages give it. */
export const optionInput = (name, attributes) => input(labelOf(name), name, attributes);
export const optionSelect = (name, unset) => select(labelOf(name), name, [["", unset], ...choicesOf(name)]);

export const filledIn = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));

export const errorBox = () => h("p", { class: "notice error", role: "alert" });

/** Runs an action once at a time, and shows its failure in `errors`. The button keeps the focus meanwhile. */
export async function attempt(button, errors, action) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  errors.textContent = "";
  try {
    await action();
  } catch (error) {
    errors.textContent = inWords(error.message);
  } finally {
    button.ariaBusy = "false";
  }
}

export function button(text, errors, action, attributes = { class: "secondary" }) {
  return h(
    "button",
    { type: "button", ...attributes, onclick: (event) => attempt(event.currentTarget, errors, action) },
    text,
  );
}

/** `submit` gets the form's filled fields as an object. */
export function form(buttonText, submit, ...children) {
  const [submitter, errors] = [h("button", {}, buttonText), errorBox()];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submitter, errors, () => submit(filledIn(event.target)));
  };
  // A field that the browser refuses must be in sight.
  const element = h("form", { onsubmit }, children, errors, actions(submitter));
  element.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);
  return element;
}

/** Resolves to whether the user agreed. */
export function confirmed(question, consequence, verb) {
  const buttons = actions(
    h("button", { value: "yes", class: "danger" }, verb),
    h("button", { class: "secondary", autofocus: true }, "Cancel"),
  );
  const dialog = h(
    "dialog",
    { "aria-label": question },
    h("form", { method: "dialog" }, h("h2", {}, question), h("p", {}, consequence), buttons),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Shows the list of its kind afterwards. */
export function deleteButton(kind, id, noun, consequence) {
  const errors = errorBox();
  const remove = async () => {
    if (!(await confirmed(`Delete this ${noun}?`, consequence, "Delete"))) return;
    await send("DELETE", `/v1/${kind}/${id}`);
    location.replace(`#/${kind}`);
  };
  return h(
    "div",
    { class: "stack" },
    errors,
    actions(button(`Delete this ${noun}`, errors, remove, { class: "secondary danger" })),
  );
}

/** A slow request must not pull the user off a page to which they have gone since. */
export async function goAfter(pending) {
  const from = location.hash;
  const path = await pending;
  if (location.hash === from) location.hash = `#/${path}`;
}

const withFirst = (first, others) => [...(first ? [first] : []), ...others.filter((other) => other.id !== first?.id)];

/** Of the newest hundred, after `first` if there is one. */
export async function datasetSelect(first, label = "Table") {
  const option = (dataset) => [
    dataset.id,
    `${datasetName(dataset)} · ${counted(dataset.rows, "row")} · ${when(dataset.created_at)}`,
  ];
  const options = withFirst(first, await newest("datasets")).map(option);
  const control = select(label, "dataset_id", options.length ? options : [["", "Upload a table first"]]);
  control.control.required = true;
  return control;
}

export const modelOption = (model) => [model.id, `${modelName(model)} · ${model.algorithm} · ${shortId(model.id)}`];
export const modelOptions = (first, others) => withFirst(first, others).map(modelOption);
