// The first page: drop a file, or go back to earlier work.

import { h, halves, heading, link, section } from "../dom.js";
import { liveList } from "./lists.js";
import { uploadForm } from "./upload.js";

export async function homePage({ signal }) {
  const latest = async (kind, noun) => {
    const toAll = (page) => page.next != null && h("p", {}, link(kind, `All ${noun}`));
    return section(`Latest ${noun}`, await liveList(kind, { limit: 5 }, signal, toAll));
  };
  const [models, datasets, jobs] = await Promise.all([
    latest("models", "models"),
    latest("datasets", "tables"),
    latest("jobs", "jobs"),
  ]);
  return [
    heading(
      "Models small enough to read",
      "Upload a table, train a model, and get rules that anyone can apply with a pencil.",
    ),
    h("section", {}, uploadForm()),
    models,
    halves(datasets, jobs),
  ];
}
