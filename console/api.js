// Calls to the server, which ask for an API key when one is needed.

const KEY = "hyperplain-key";
// A proxy may show the server under a path of its own.
const ROOT = new URL("..", import.meta.url);
let asking = null;

/** Resolves to whether a key was given. Calls that fail together share one question. */
export function askForKey(reason) {
  const [dialog, field] = [document.querySelector("#key-dialog"), document.querySelector("#key")];
  asking ??= new Promise((resolve) => {
    document.querySelector("#key-reason").textContent = reason;
    [field.value, dialog.returnValue] = ["", ""];
    dialog.onclose = () => {
      // A header can hold nothing but ASCII.
      if (dialog.returnValue) sessionStorage.setItem(KEY, field.value.trim().replace(/[^ -~]/g, "?"));
      asking = null;
      resolve(Boolean(dialog.returnValue));
    };
    dialog.showModal();
  });
  return asking;
}

/** A failure has the server's `code`. Aborting `signal` ends the call. */
export async function send(method, path, body, { headers = {}, signal } = {}) {
  const key = sessionStorage.getItem(KEY);
  const request = {
    method,
    signal,
    headers: { ...headers, ...(key && { authorization: `Bearer ${key}` }) },
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
  };
  const reply = await fetch(new URL(`.${path}`, ROOT), request).catch(async () => {
    if (body instanceof File && !(await isReadable(body)))
      throw new Error(`${body.name} has changed on disk. Choose it again.`);
    throw new Error("The server does not answer. Check that it is running, and try again.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({ detail: `The server answered ${reply.status}.` }));
  const needsKey = problem.code === "unauthorized" || problem.code === "forbidden";
  if (needsKey && (await askForKey(key ? problem.detail : "This server needs an API key."))) {
    return send(method, path, body, { headers, signal });
  }
  throw Object.assign(new Error(problem.detail), { code: problem.code });
}

/** A browser may read a chosen file only as it was when it was chosen. */
export const isReadable = (file) =>
  file
    .slice(0, 1)
    .arrayBuffer()
    .then(
      () => true,
      () => false,
    );

export const get = async (path, options) => (await send("GET", path, undefined, options)).json();
export const post = async (path, body, options) => (await send("POST", path, body, options)).json();
export const put = async (path, body, options) => (await send("PUT", path, body, options)).json();
export const query = (fields) =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null)).toString();
export const newest = async (kind, filters = {}) =>
  (await get(`/v1/${kind}?${query({ order: "newest", ...filters })}`)).results;

/** Null for what has been deleted. */
export const find = (path) => get(path).catch((error) => (error.code === "not_found" ? null : Promise.reject(error)));

/** A plain link could not carry the API key. */
export async function save(reply, name) {
  const href = URL.createObjectURL(await reply.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
