// Questions before an action that cannot be undone.

import { send } from "./api.js";
import { actions, h, stack } from "./dom.js";
import { shortId } from "./format.js";
import { button, errorBox } from "./forms.js";

/** Resolves to whether the user agreed. The question must name its object. */
export function confirmed(question, verb, ...consequences) {
  const buttons = actions(
    h("button", { value: "yes", class: "danger" }, verb),
    h("button", { class: "secondary", autofocus: true }, "Cancel"),
  );
  const lines = consequences.map((own) => (typeof own === "string" ? h("p", {}, own) : own));
  const dialog = h(
    "dialog",
    { class: "question", "aria-label": question },
    h("form", { method: "dialog" }, h("h2", {}, question), lines, buttons),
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

/** A question is about the page that asked it, so it is declined when that page goes. */
export const closeQuestions = () => document.querySelectorAll("dialog.question").forEach((dialog) => dialog.close(""));

/** Shows the list of its kind afterwards. */
export function deleteButton({ kind, id, noun, name }, consequence) {
  const errors = errorBox();
  const remove = async () => {
    if (!(await confirmed(`Delete the ${noun} “${name}” (${shortId(id)})?`, "Delete", consequence))) return;
    const from = location.hash;
    await send("DELETE", `/v1/${kind}/${id}`);
    if (location.hash === from) location.replace(`#/${kind}`);
  };
  return stack(errors, actions(button(`Delete this ${noun}`, errors, remove, { class: "secondary danger" })));
}
