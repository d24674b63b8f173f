import { basename, dirname, join, sep } from 'node:path';
import { decode, entriesOf } from '../record/markdown/decode';
import { splitFile } from '../record/markdown/front-matter';
import { numberOf } from '../record/names';
import { isEnvironmentName } from '../record/record';
import type { Value } from '../record/resource';
import type { Environment } from '../resources/environment';
import { unknownName } from '../system/nearest';
import { ImportSource, type ImportItem } from './source';

type Environments = (name?: string) => Environment;

/** Reads `environments/<env>/<type>/NNN.md` files with JSON headers, or any part of that tree. */
export function readJournal(
  given: string,
  into: Environments,
): { source: ImportSource; items: ImportItem[] } {
  const source = new ImportSource(given);
  const items = source.read((file, text) => {
    if (!/\.(md|txt)$/.test(file)) return 'it is no markdown file';
    const env = /(?:^|\/)environments\/([^/]+)\/[^/]+\/[^/]+$/.exec(
      join(given, file).replaceAll(sep, '/'),
    )?.[1];
    if (env !== undefined && !isEnvironmentName(env)) return `"${env}" cannot name an environment`;
    return itemOf(source, file, text(), into(env));
  });
  const byOrigin = new Map(items.map((item) => [`${item.env} ${item.origin}`, item]));
  for (const item of items) link(item, into(item.env), byOrigin, source);
  return { source, items };
}

function itemOf(
  source: ImportSource,
  file: string,
  text: string,
  into: Environment,
): ImportItem | string {
  const pieces = splitFile(text);
  if (pieces.header === null) return 'it has no header';
  const entries = entriesOf(pieces);
  const stated = (key: string): string | undefined =>
    entries.find((entry) => entry.key === key && entry.value)?.typed.toString();
  const name = stated('type') ?? basename(dirname(join(source.folder, file)));
  const type = into.findType(name);
  if (!type) {
    const known = into.types.map((each) => each.name);
    return `${unknownName('type', name, known)} Declare it in ${into.settingsPath}, and import again`;
  }
  const stem = basename(file).replace(/\.\w+$/, '');
  const place = { type: name, stem, path: file, modified: Date.now() };
  const { summary, problems, badKeys } = decode(text, place, type.fields);
  const { title, abstract, refs, data, created, updated, deleted, completed, outcome } = summary;
  const given = Object.entries(data).filter(
    ([key]) => stated(key) !== undefined || !(key in type.fields),
  );
  const set: Record<string, Value> = {
    abstract,
    refs: [...refs],
    ...Object.fromEntries(given),
    created,
    updated: stated('updated') ? updated : null,
    deleted,
    completed,
    outcome,
  };
  for (const problem of problems) {
    const key = badKeys.get(problem);
    if (key) set[`journal_${key}`] = stated(key) ?? null;
    source.warn(file, `${problem.cause}.${key ? ` It is kept as journal_${key}.` : ''}`);
  }
  const n = numberOf(stated('n') ?? stem);
  const origin = `${name}/${n ?? stem}`;
  return { file, origin, env: into.name, type: name, n, title, body: pieces.body, set, links: {} };
}

/** A number may be taken here, so a reference that finds nothing must not stay a reference. */
function link(
  item: ImportItem,
  into: Environment,
  byOrigin: Map<string, ImportItem>,
  source: ImportSource,
): void {
  const fields = { refs: { kind: 'refs', of: item.type }, ...into.type(item.type).fields };
  for (const [field, { kind, of = item.type }] of Object.entries(fields)) {
    if (!kind.startsWith('ref')) continue;
    const texts = [item.set[field]].flat().filter((text) => typeof text === 'string');
    const found = texts.map((text) => {
      const [, type = of, n] = /^(?:([a-z][a-z\d-]*)[/: ])?#?(\d+)$/.exec(text) ?? [];
      return byOrigin.get(`${item.env} ${type}/${Number(n)}`);
    });
    const missing = texts.filter((_, at) => !found[at]);
    const targets = found.filter((target) => target !== undefined);
    item.set[field] = null;
    if (targets[0]) item.links[field] = kind === 'ref' ? targets[0] : targets;
    if (missing.length === 0) continue;
    item.set[`journal_${field}`] = missing;
    source.warn(
      item.file,
      `${field}: ${missing.join(', ')} was not found. It is kept as journal_${field}.`,
    );
  }
}
