import { readFileSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { MAX_FILE_BYTES } from '../record/limits';
import { withContext } from '../resources/comments/location';
import { ifExists, Refusal, UsageError } from '../system/errors';
import { isInside } from '../system/paths';
import type { Feature } from './feature';

const MAX_QUOTE_LENGTH = 4000;

/** A comment on lines of a file keeps their text, by which it is found again when they move. */
export const comments: Feature = {
  name: 'comments',
  setup({ before }) {
    before('comment.create', ({ environment, request }) => {
      const { root } = environment;
      const { file, lines, quote, context } = request.set ?? {};
      if (typeof file !== 'string') return request;
      const path = resolve(root, file);
      if (!isInside(root, path)) throw new Refusal(`${file} lies outside the workspace.`);
      const range = typeof lines === 'string' ? rangeOf(lines) : undefined;
      const quoted = typeof quote === 'string' ? quote : quoteOf(path, file, range);
      const place = withContext(environment, {
        file: relative(root, path).replaceAll(sep, '/'),
        quote: quoted.slice(0, MAX_QUOTE_LENGTH),
        ...(typeof lines === 'string' && { lines }),
        ...(typeof context === 'string' && { context }),
      });
      return { ...request, set: { ...request.set, ...place, quote: place.quote || null } };
    });
  },
};

function rangeOf(lines: string): [number, number] {
  const [, from, to = from] = /^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?$/.exec(lines) ?? [];
  if (Number(from) >= 1 && Number(to) >= Number(from)) return [Number(from), Number(to)];
  throw new UsageError(`"${lines}" is no range of lines: write it as 3 or 3-5.`);
}

function quoteOf(path: string, file: string, range: [number, number] | undefined): string {
  const stats = ifExists(() => statSync(path));
  if (!stats?.isFile()) throw new Refusal(`There is no file ${file} in the workspace.`);
  if (!range || stats.size > MAX_FILE_BYTES) return '';
  const lines = new TextDecoder().decode(readFileSync(path)).split(/\r?\n/);
  if (range[0] > lines.length) throw new Refusal(`${file} ends before line ${range[0]}.`);
  return lines.slice(range[0] - 1, range[1]).join('\n');
}
