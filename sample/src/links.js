const links = new Map();

/**
 * Stores `url`, and returns its code.
 * Without `expires`, the link lasts for ever.
 */
export function shorten(url, expires = Infinity) {
  if (!URL.canParse(url)) throw new Error(`Not an address: ${url}`);
  const code = (links.size + 1).toString(36);
  links.set(code, { url, expires });
  return code;
}

/**
 * The address behind `code`, or null.
 */
export function resolve(code) {
  return links.get(code)?.url ?? null;
}
