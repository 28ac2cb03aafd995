// Shows the page that the address names.

import { askForKey } from "./api.js";
import { datasetPage } from "./dataset.js";
import { h, present } from "./dom.js";
import { homePage } from "./home.js";
import { jobPage } from "./job.js";
import { modelPage } from "./model.js";

const PAGES = new Map([["datasets", datasetPage], ["jobs", jobPage], ["models", modelPage]]);
const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, kind, id = ""] = location.hash.split("/");
  const page = await (PAGES.get(kind) ?? homePage)(encodeURIComponent(id), signal).catch((error) => [
    h("h1", {}, "This page cannot be shown"),
    h("p", { class: "notice error", role: "alert" }, error.message),
    h("p", {}, h("a", { href: "#/" }, "Back to the start")),
  ]);
  if (signal.aborted) return;
  main.replaceChildren(...present(page));
  document.title = `${main.querySelector("h1").textContent} · Hyperplain`;
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

document.querySelector("#change-key").addEventListener("click", async () => {
  if (await askForKey("Give a key to use from now on, or none to forget it.")) show();
});
addEventListener("hashchange", show);
show();
