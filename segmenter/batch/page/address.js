// What the page shows is kept in its address, so that it survives a reload and Back.

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// An empty value is left out.
export function addressWith(changes) {
  const entries = Object.entries({ ...address(), ...changes });
  return `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
}

export function remember(changes) {
  history.replaceState(null, "", addressWith(changes));
}
