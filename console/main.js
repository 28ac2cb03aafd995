// Shows the page that the address names: #/KIND/ID/PART?QUERY.

import { aliasesPage } from "./pages/aliases.js";
import { askForKey } from "./api.js";
import { datasetPage } from "./dataset/dataset.js";
import { closeQuestions } from "./dialogs.js";
import { fillWith, h, link } from "./dom.js";
import { homePage } from "./pages/home.js";
import { jobPage } from "./pages/job.js";
import { listPage } from "./pages/lists.js";
import { modelPage } from "./model/model.js";
import { inWords } from "./words.js";

const PAGES = new Map([
  ["datasets", datasetPage],
  ["jobs", jobPage],
  ["models", modelPage],
]);
const main = document.querySelector("main");
let visit = new AbortController();
let shown = null;

function pageFor(place) {
  if (place.kind === "aliases") return aliasesPage;
  if (!PAGES.has(place.kind)) return homePage;
  return place.id ? PAGES.get(place.kind) : listPage;
}

async function show() {
  visit.abort();
  closeQuestions();
  const { signal } = (visit = new AbortController());
  const { pathname, searchParams } = new URL(`https://console/${location.hash.replace(/^#\/*/, "")}`);
  const [, kind, id, part] = pathname.split("/");
  const place = {
    kind,
    id,
    part,
    query: Object.fromEntries(searchParams),
    signal,
    reload: () => signal.aborted || show(),
  };
  const page = await pageFor(place)(place).catch((error) => [
    h("h1", {}, "This page cannot be shown"),
    h("p", { class: "notice error", role: "alert" }, inWords(error.message)),
    h("p", {}, link("", "Back to the start")),
  ]);
  if (signal.aborted) return;
  // The old page stayed in view while this one loaded.
  closeQuestions();
  fillWith(main, page);
  document.title = `${main.querySelector("h1").textContent} · Hyperplain`;
  for (const own of document.querySelectorAll("header nav a"))
    own.ariaCurrent = own.hash === `#/${kind}` ? "page" : null;
  // From one of a page's tabs to another, the focus stays among them.
  const tab = shown?.id === id && main.querySelector(".tabs [aria-current]");
  (tab || main).focus({ preventScroll: true });
  if (!tab) scrollTo(0, 0);
  shown = place;
}

document.querySelector("#change-key").addEventListener("click", async () => {
  if (await askForKey("Give a key to use from now on, or none to forget it.")) show();
});
addEventListener("hashchange", show);
show();
