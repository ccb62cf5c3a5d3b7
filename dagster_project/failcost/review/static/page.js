// Keys, and saving without leaving the page. The server renders everything.
"use strict";

const ANSWER_WITHIN_MS = 20000;
// The address holds the secret, which is new at each start.
const LAST_ACTION = `last action at ${new URL(".", location)}`;
const $ = (selector) => document.querySelector(selector);
// Keys are ignored while it is set, so that no verdict lands on a conversation that has not been shown.
let isBusy = false;

function say(text) {
  $("#alert").textContent = "";
  $("#status").textContent = text;
}

function warn(text) {
  $("#status").textContent = "";
  ($("dialog[open] .refusal") ?? $("#alert")).textContent = text;
}

async function send(action, fields, signal = AbortSignal.timeout(ANSWER_WITHIN_MS)) {
  let response;
  try {
    response = await fetch(action, { method: "POST", body: JSON.stringify(fields), signal });
  } catch {
    throw new Error("The server does not answer. If it has stopped, run failcost review again and open its new link.");
  }
  const isJson = response.headers.get("content-type") === "application/json";
  const reply = isJson ? await response.json() : { said: await response.text() };
  if (!response.ok) throw Object.assign(new Error(reply.said), { reply });
  return reply;
}

async function show(address, { inPlace = false } = {}) {
  const html = await (await fetch(address)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.querySelector("main")) throw new Error(html);
  const scrolled = inPlace ? scrollY : 0;
  $("main").replaceWith(page.querySelector("main"));
  document.title = page.title;
  history.replaceState(null, "", address);
  $("main").focus({ preventScroll: true });
  scrollTo(0, scrolled);
  offerUndo();
}

// Outside a draw the server names no action to undo, so the tab remembers its last one.
function offerUndo() {
  const undo = $("#undo");
  const lastAction = JSON.parse(sessionStorage.getItem(LAST_ACTION));
  if (undo && !undo.dataset.then && lastAction) {
    Object.assign(undo.dataset, lastAction);
    undo.hidden = false;
  }
}

async function whileBusy(failure, work) {
  if (isBusy) return;
  isBusy = true;
  document.body.setAttribute("aria-busy", "true");
  const state = { failure };
  try {
    await work(state);
  } catch (error) {
    warn(`${state.failure} ${error.message}`);
  } finally {
    isBusy = false;
    document.body.removeAttribute("aria-busy");
  }
}

function fieldsOf(form, button) {
  const data = new FormData(form, button);
  const lists = { modes: data.getAll("modes"), conversation_ids: data.getAll("conversation_ids") };
  return { ...Object.fromEntries(data), ...lists, verdict: data.get("verdict") || null };
}

function withId(address, id) {
  const url = new URL(address, location);
  if (id) url.searchParams.set("id", id);
  return url.href;
}

// The new mode's key comes from the server, and what has been ticked and typed must outlast the redraw.
async function tickNewMode(name) {
  const { modes, notes, conversation_id } = fieldsOf($("#label"));
  await show(withId(location.href, conversation_id), { inPlace: true });
  if ($("#label")?.elements.conversation_id.value !== conversation_id) return;
  for (const box of document.getElementsByName("modes")) box.checked = [...modes, name].includes(box.value);
  $("#label").elements.notes.value = notes;
}

function takeInOtherTab(form, { seen, notes }) {
  form.elements.seen.value = seen;
  const typed = form.elements.notes;
  if (!typed.value.includes(notes)) typed.value = `${notes}\n${typed.value}`.trim();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  const action = form.dataset.action;
  if (!action) return;
  event.preventDefault();
  const fields = fieldsOf(form, event.submitter);
  whileBusy("Not saved.", async (state) => {
    const reply = await send(action, fields).catch((error) => {
      if (error.reply?.seen !== undefined) takeInOtherTab(form, error.reply);
      throw error;
    });
    if (action === "set-name") return location.assign("./");
    state.failure = "Saved, but the next page did not load.";
    if (reply.undo) sessionStorage.setItem(LAST_ACTION, JSON.stringify({ undo: reply.undo, then: location.href }));
    if (reply.mode) await tickNewMode(reply.mode);
    else await show(form.dataset.then ?? location.href);
    say(reply.said);
  });
});

function undo({ dataset }) {
  whileBusy("Not undone.", async (state) => {
    const reply = await send("undo", { action: dataset.undo });
    sessionStorage.removeItem(LAST_ACTION);
    state.failure = "Undone, but the page did not load.";
    await show(dataset.then.startsWith("read") ? withId(dataset.then, reply.conversation_id) : dataset.then);
    say(reply.said);
  });
}

function hasUnsavedNote() {
  const note = $("#label")?.elements.notes;
  return Boolean(note) && note.value.trim() !== note.defaultValue.trim();
}

function mayLeave() {
  return !hasUnsavedNote() || confirm("Your note is saved only with a verdict. Leave without it?");
}

const CLICKS = {
  "#undo": (button) => mayLeave() && undo(button),
  "a[data-swap]": (link) => mayLeave() && whileBusy("", () => show(link.href).then(() => say(""))),
  "#name-mode": () => $("#new-mode").showModal(),
  "dialog .close": () => $("#new-mode").close(),
  "#unfold": () => {
    const all = [...document.querySelectorAll(".folded")];
    const open = all.some((each) => !each.open);
    for (const each of all) each.open = open;
  },
  "#publish": () =>
    whileBusy("Not published.", async () => {
      say("Publishing…");
      await send("publish", {}, null);
      say("Published.");
      location.assign("report");
    }),
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(CLICKS)) {
    const target = event.target.closest(selector);
    if (target) {
      event.preventDefault();
      return act(target);
    }
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.id === "all") {
    for (const box of document.getElementsByName("conversation_ids")) box.checked = target.checked;
  }
  if (target.matches(".filters select")) {
    const address = `browse?${new URLSearchParams(new FormData(target.form))}`;
    whileBusy("", () => show(address).then(() => $(`select[name=${target.name}]`)?.focus()));
  }
});

function keyTarget(event) {
  // On an AZERTY keyboard the digits need Shift, so they go by their place.
  const key = /^Digit\d$/.test(event.code) && !event.shiftKey ? event.code[5] : event.key;
  const name = key.length === 1 ? key.toLowerCase() : key;
  if (name === "Enter" && $("#label [name=modes]:checked")) return $("#label .fail");
  return [...document.querySelectorAll("[data-key]:not([hidden])")].find((each) =>
    each.dataset.key.split(" ").includes(name),
  );
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (target.matches("textarea, select, input:not([type=checkbox])")) {
    if (key === "Escape" || (key === "Enter" && !event.shiftKey && target.matches("textarea"))) {
      event.preventDefault();
      $("main").focus({ preventScroll: true });
    }
    return;
  }
  if (key === "Enter" && target.matches("a, button, summary")) return;
  if (key === "j" || key === "k") return scrollBy(0, (key === "j" ? 0.3 : -0.3) * innerHeight);
  const control = keyTarget(event);
  // On a tick box the browser would take Enter for the form's first button, which is Pass.
  if (control || (key === "Enter" && target.closest("#label"))) event.preventDefault();
  if (!control || event.repeat || isBusy) return;
  if (control.matches("textarea, input:not([type=checkbox])")) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else {
    control.click();
  }
});

addEventListener("DOMContentLoaded", offerUndo);

addEventListener("beforeunload", (event) => {
  if (hasUnsavedNote()) event.preventDefault();
});
