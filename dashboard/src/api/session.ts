/** The token. It is kept in this origin's storage and never in a cookie, which every port of the host would be sent. */

const STORED = "pilot.token";
const listeners = new Set<() => void>();

export const currentKey = () => localStorage.getItem(STORED);
export const authorization = (key = currentKey()) => ({ Authorization: `Bearer ${key}` });

export function setKey(key: string | null) {
  if (key === null) localStorage.removeItem(STORED);
  else localStorage.setItem(STORED, key);
  listeners.forEach((notify) => notify());
}

export function onKeyChange(notify: () => void) {
  listeners.add(notify);
  return () => void listeners.delete(notify);
}

/** No header can carry anything else. */
export const isKey = (text: string) => /^[!-~]+$/.test(text);

export async function takeKeyFromLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, ticket] = [given.get("token"), given.get("ticket")];
  if (token === null && ticket === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (token && isKey(token)) setKey(token);
  if (ticket && isKey(ticket)) {
    const response = await fetch("/api/session", { method: "POST", headers: authorization(ticket) }).catch(() => null);
    if (response?.ok) setKey(((await response.json()) as { key: string }).key);
  }
}

export function openSocket(path: string) {
  const escaped = (currentKey() ?? "").replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return new WebSocket(location.origin.replace(/^http/, "ws") + path, ["pilot", `bearer.${escaped}`]);
}
