// Aliases: the names by which other services call a model.

import { find, get, post, put, query, send } from "../api.js";
import { confirmed } from "../dialogs.js";
import { actions, fillWith, h, halves, heading, hint, link, notices, section, stack, styled, table } from "../dom.js";
import { modelName, shortId, when } from "../format.js";
import { attempt, errorBox, form, input, more } from "../forms.js";
import { modelPicker, rivalsOf } from "../pickers.js";

const PAGE = 20;

/** The change is refused if someone else has moved the alias since it was read. */
const unlessMoved = (alias) => ({ headers: alias ? { "if-match": `"${alias.model_id}"` } : { "if-none-match": "*" } });
const pathOf = (name) => `/v1/aliases/${encodeURIComponent(name)}`;
const named = (model) => `“${modelName(model)}” (${shortId(model.id)})`;

/** Shows the dry run of a move, and resolves to whether the user wants it. `source` is the element that asks. */
async function agreesToMove(source, alias, model, verb) {
  const [trial, present] = await Promise.all([
    put(`${pathOf(alias.name)}?dry_run=true`, { model_id: model.id }, unlessMoved(alias)),
    get(`/v1/models/${alias.model_id}`),
  ]);
  const changes = trial.warnings ? notices(trial.warnings) : "They need to change nothing.";
  const consequence = `It names ${named(present)} now. Its callers get the other model at once.`;
  return source.isConnected && confirmed(`${verb} ${alias.name} to ${named(model)}?`, verb, consequence, changes);
}

/** The model that a rollback leads to. It steps over those that were deleted. */
async function earlierModel({ history }) {
  for (const { model_id } of history.filter((move) => !move.undone_at).slice(1)) {
    const model = await find(`/v1/models/${model_id}`);
    if (model) return model;
  }
  return null;
}

function moves(history) {
  const row = (move) => [
    link(`models/${move.model_id}`, shortId(move.model_id)),
    when(move.moved_at),
    move.undone_at && when(move.undone_at),
  ];
  return more("Its moves", table(["Model", "Moved to", "Rolled back"], history.map(row)));
}

/** One alias, with all that can be done to it. */
async function aliasPanel(name) {
  const [panel, errors] = [h("section", { "aria-label": `Alias ${name}`, tabindex: -1 }), errorBox()];
  // Whatever comes of an action, the panel then shows the alias as it is, and only that action's message.
  const act = (text, action, kind = "secondary") => {
    const run = async () => {
      const changed = await action().catch(async (error) => {
        if (error.code) await show();
        throw error;
      });
      if (!changed) return;
      await show();
      panel.focus();
    };
    return h("button", { class: kind, onclick: (event) => attempt(event.currentTarget, errors, run) }, text);
  };
  const controls = async (alias) => {
    const model = await get(`/v1/models/${alias.model_id}`);
    const [others, earlier] = await Promise.all([rivalsOf(model), earlierModel(alias)]);
    const picker = modelPicker("To the model", "model_id", others);
    const move = async () =>
      picker.control.reportValidity() &&
      (await agreesToMove(panel, alias, picker.chosen(), "Move")) &&
      put(pathOf(name), { model_id: picker.control.value }, unlessMoved(alias));
    const rollBack = async () =>
      (await agreesToMove(panel, alias, earlier, "Roll back")) &&
      post(`${pathOf(name)}/rollback`, undefined, unlessMoved(alias));
    const remove = async () =>
      (await confirmed(`Delete the alias ${name}?`, "Delete", "Its callers will find no model. Its models stay.")) &&
      send("DELETE", pathOf(name), undefined, unlessMoved(alias));
    return [
      h(
        "p",
        {},
        "Names ",
        link(`models/${model.id}`, modelName(model)),
        " ",
        h("code", { class: "hint" }, shortId(model.id)),
      ),
      moves(alias.history),
      others.length > 0 && more("Move it", styled("tight", stack(picker, actions(act("Move", move, ""))))),
      errors,
      actions(earlier && act("Roll back", rollBack), act("Delete the alias", remove, "secondary danger")),
    ];
  };
  const show = async () => {
    const alias = await find(pathOf(name));
    const content = alias ? await controls(alias) : hint(`The alias ${name} has been deleted.`);
    fillWith(panel, h("h2", {}, name), styled("tight", stack(content)));
  };
  await show();
  return panel;
}

export async function aliasesPage({ query: { after } }) {
  const page = await get(`/v1/aliases?${query({ after, limit: PAGE })}`);
  const panels = await Promise.all(page.results.map(({ name }) => aliasPanel(name)));
  return [
    heading("Aliases", "An alias works wherever a model's id does, so callers need not change when the model does."),
    panels.length ? halves(panels) : h("section", {}, hint("None yet. Give a model one under Use, on its page.")),
    actions(after && link("aliases", "First"), page.next != null && link(`aliases?after=${page.next}`, "More")),
  ];
}

/** Gives the model an alias, which is new or moves from another model. */
export function aliasSection(model, changed) {
  const result = h("div", { role: "status" });
  const submit = async ({ name }) => {
    fillWith(result);
    const present = await find(pathOf(name));
    if (present && present.model_id !== model.id && !(await agreesToMove(result, present, model, "Move"))) return;
    await put(pathOf(name), { model_id: model.id }, unlessMoved(present));
    fillWith(result, h("p", {}, `${name} now names this model. `, link("aliases", "Move it or roll it back")));
    await changed();
  };
  const name = input("Alias", "name", {
    required: true,
    maxlength: 64,
    pattern: String.raw`[A-Za-z0-9][A-Za-z0-9_.\-]*`,
    title: "Letters, digits, dots, hyphens and underscores",
    placeholder: "churn",
  });
  return section("Name it for callers", form("Set the alias", submit, name), result);
}
