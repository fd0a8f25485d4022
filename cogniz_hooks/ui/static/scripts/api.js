// Ask the local server.

const authorization = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };

export class Stopped extends Error {
  message = "the page has stopped; run `cogniz-hooks ui` again";
}

export function get(name, parameters = {}, signal = undefined) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "");
  return request(`/api/${name}?${new URLSearchParams(given)}`, { headers: authorization, signal });
}

export function post(name, body) {
  const headers = { ...authorization, "Content-Type": "application/json" };
  return request(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) });
}

async function request(path, options) {
  const response = await fetch(path, options).catch((error) => {
    throw options.signal?.aborted ? error : new Stopped();
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
