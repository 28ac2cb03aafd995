// Controls, and the actions behind them.

import { actions, h } from "./dom.js";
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

export const nameInput = (label, attributes) => input(label, "name", { maxlength: 200, ...attributes });

/** A name is trimmed, so that one of spaces is none. */
export function filledIn(form) {
  const entries = [...new FormData(form)].map(([field, value]) => [field, field === "name" ? value.trim() : value]);
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

/** The second click of a double click may come after the first one's action has ended. */
export const ignoreRepeat = (event) => event.detail > 1 && event.preventDefault();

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

const unfoldAround = (control) => control.closest("details")?.setAttribute("open", "");

/** `submit` gets the form's filled fields as an object. */
export function form(buttonText, submit, ...children) {
  const [submitter, errors] = [h("button", { onclick: ignoreRepeat }, buttonText), errorBox()];
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submitter, errors, () => submit(filledIn(event.target)));
  };
  // A field that the browser refuses must be in sight.
  const element = h("form", { onsubmit }, children, errors, actions(submitter));
  element.addEventListener("invalid", (event) => unfoldAround(event.target), true);
  return element;
}

/** A slow request must not pull the user off a page to which they have gone since. */
export async function goAfter(pending) {
  const from = location.hash;
  const path = await pending;
  if (location.hash === from) location.hash = `#/${path}`;
}

/** Shows each control only while its condition holds. A hidden one is not sent. */
export function conditions() {
  const all = new Map();
  return {
    only: (applies, ...labels) => labels.map((label) => (all.set(label, applies), label)),
    apply: (values) => all.forEach((applies, label) => (label.hidden = label.control.disabled = !applies(values))),
  };
}

/** Keeps what the user sets in a form for this browser tab, so that going back finds it. Forms with one `key` share
 * the fields that have one name. Calls `adapt` with all values, now and after each change. */
export function remember(key, element, adapt) {
  const kept = JSON.parse(sessionStorage.getItem(key)) ?? {};
  const controls = [...element.elements].filter((control) => control.name);
  for (const control of controls.filter(({ name }) => name in kept)) {
    const value = kept[control.name];
    if (control.type === "radio") control.checked = control.value === value;
    else if (!control.options || [...control.options].some((option) => option.value === value)) control.value = value;
    if (value) unfoldAround(control);
  }
  const values = () =>
    Object.fromEntries(
      controls.filter((own) => own.type !== "radio" || own.checked).map((own) => [own.name, own.value]),
    );
  element.addEventListener("input", ({ target }) => {
    sessionStorage.setItem(key, JSON.stringify(Object.assign(kept, { [target.name]: target.value })));
    adapt(values());
  });
  adapt(values());
}
