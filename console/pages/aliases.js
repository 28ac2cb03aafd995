// Aliases: the names by which other services call a model.

import { find, get, newest, post, put, query, send } from "../api.js";
import { actions, fillWith, h, heading, hint, link, notices, section, table } from "../dom.js";
import { modelName, shortId, when } from "../format.js";
import { button, confirmed, errorBox, form, input, modelOptions, more, select } from "../forms.js";

const PAGE = 20;

/** The change is refused if someone else has moved the alias since it was read. */
const unlessMoved = (alias) => ({ headers: alias ? { "if-match": `"${alias.model_id}"` } : { "if-none-match": "*" } });
const pathOf = (name) => `/v1/aliases/${encodeURIComponent(name)}`;

function moves(history) {
  const row = (move) => [
    link(`models/${move.model_id}`, shortId(move.model_id)),
    when(move.moved_at),
    move.undone_at && when(move.undone_at),
  ];
  return more("Its moves", table(["Model", "Moved to", "Rolled back"], history.map(row)));
}

/** One alias, with all that can be done to it. */
async function aliasPanel(name, others) {
  const [panel, errors] = [h("section", { "aria-label": `Alias ${name}`, tabindex: -1 }), errorBox()];
  const show = async (alias) => {
    const model = await get(`/v1/models/${alias.model_id}`);
    const change = async (pending) => {
      await show(await pending);
      panel.focus();
    };
    const rollBack = async () => {
      if (await confirmed(`Roll back ${name}?`, "Its callers get the model before this one at once.", "Roll back"))
        await change(post(`${pathOf(name)}/rollback`, undefined, unlessMoved(alias)));
    };
    const remove = async () => {
      if (!(await confirmed(`Delete the alias ${name}?`, "Its callers get a 404. Its models stay.", "Delete"))) return;
      await send("DELETE", pathOf(name), undefined, unlessMoved(alias));
      fillWith(panel, hint(`The alias ${name} has been deleted.`));
      panel.focus();
    };
    const choices = modelOptions(
      null,
      others.filter((other) => other.id !== model.id),
    );
    const mover = form(
      "Move",
      (request) => change(put(pathOf(name), request, unlessMoved(alias))),
      select("To the model", "model_id", choices),
    );
    fillWith(
      panel,
      h("h2", {}, name),
      h(
        "div",
        { class: "stack tight" },
        h(
          "p",
          {},
          "Names ",
          link(`models/${model.id}`, modelName(model)),
          " ",
          h("code", { class: "hint" }, shortId(model.id)),
        ),
        notices(alias.warnings),
        moves(alias.history),
        choices.length > 0 && more("Move it", mover),
        errors,
        actions(
          button("Roll back", errors, rollBack),
          button("Delete the alias", errors, remove, { class: "secondary danger" }),
        ),
      ),
    );
  };
  await show(await get(pathOf(name)));
  return panel;
}

export async function aliasesPage({ query: { after } }) {
  const [page, models] = await Promise.all([get(`/v1/aliases?${query({ after, limit: PAGE })}`), newest("models")]);
  const panels = await Promise.all(page.results.map(({ name }) => aliasPanel(name, models)));
  return [
    heading("Aliases", "An alias works wherever a model's id does, so callers need not change when the model does."),
    panels.length
      ? h("div", { class: "columns halves" }, panels)
      : h("section", {}, hint("None yet. Give a model one under Use, on its page.")),
    actions(after && link("aliases", "First"), page.next != null && link(`aliases?after=${page.next}`, "More")),
  ];
}

/** Gives the model an alias, which is new or moves from another model. */
export function aliasSection(model, changed) {
  const result = h("div", { role: "status" });
  const submit = async ({ name }) => {
    const present = await find(pathOf(name));
    const moves = present && present.model_id !== model.id;
    if (
      moves &&
      !(await confirmed(
        `Move ${name} to this model?`,
        "It names another model now. Its callers get this one at once.",
        "Move",
      ))
    )
      return;
    const alias = await put(pathOf(name), { model_id: model.id }, unlessMoved(present));
    fillWith(
      result,
      h("p", {}, `${name} now names this model. `, link("aliases", "Move it or roll it back")),
      notices(alias.warnings),
    );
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
