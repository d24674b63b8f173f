import { statSync } from 'node:fs';
import * as z from 'zod';
import { messageOf, Refusal } from '../../system/errors';
import { inSlices } from '../../system/slices';
import type { Extension, SandboxFunction } from '../extensions/api';
import { validated, oneOrMore } from './validated';
import { anchored } from './edits/anchors';
import type { BytesChange } from './edits/edits';
import { type AnchoredEdit, applyEdits, editSchema } from './edits/patch';
import { grep, searchSchema } from './search/grep';
import { walk } from './search/walk';
import { inStyleOf, parseText, readBytes } from './text-file';
import type { ToolServices } from './tool-services';
import type { ToolContext } from './types';

type Own = SandboxFunction<ToolContext>;

const PAGE_LINES = 1000;
const MAX_ENTRIES = 5000;

const path = z.string().min(1);
const count = z.int().positive();

export function filesExtension(tools: ToolServices): Extension<ToolContext> {
  return {
    name: 'files',
    description: 'Reads, searches and edits files.',
    functions: {
      cat: cat(tools),
      ls: ls(tools),
      grep: search(tools),
      patch: patch(tools),
      write: write(tools),
    },
  };
}

const cat = ({ policy }: ToolServices): Own => ({
  params: 'path, start=1, end=None',
  doc: `Returns a file's lines as one string, each as \`12:a3f0|text\`, where \`12:a3f0\` is the anchor that patch() takes. At most ${PAGE_LINES} lines unless you give \`end\`. For the bare text use open().`,
  run: validated(z.object({ path, start: count, end: count.nullable() }), (args) => {
    const { lines } = parseText(readBytes(policy.readable(args.path), args.path), args.path);
    if (args.start > Math.max(lines.length, 1))
      throw new Refusal(`${args.path} has ${lines.length} lines.`);
    const end = args.end ?? args.start + PAGE_LINES - 1;
    const cut = args.end === null && end < lines.length;
    return (
      anchored(lines, args.start - 1, end) +
      (cut ? `\n[${lines.length} lines in all: go on with start=${end + 1}]` : '')
    );
  }),
});

const ls = ({ policy }: ToolServices): Own => ({
  params: 'path=".", depth=1, ignored=False',
  doc: 'Returns a list of paths; those of folders end in `/`. What .gitignore names is left out unless `ignored`.',
  run: validated(z.object({ path, depth: count, ignored: z.boolean() }), async (args, { note }) => {
    const start = policy.readable(args.path);
    const stats = statSync(start, { throwIfNoEntry: false });
    if (!stats) throw new Refusal(`${args.path} does not exist.`);
    if (!stats.isDirectory()) return [policy.show(start)];
    const entries = await inSlices(walk(start, args), MAX_ENTRIES + 1);
    if (entries.length > MAX_ENTRIES) note(`ls: only the first ${MAX_ENTRIES} entries.`);
    return entries
      .slice(0, MAX_ENTRIES)
      .map((each) => policy.show(each.path) + (each.kind === 'folder' ? '/' : ''));
  }),
});

const search = ({ policy, options }: ToolServices): Own => ({
  params: 'pattern, path=".", glob=None, ignore_case=False, literal=False, limit=200',
  doc: 'Searches lines by regular expression, honouring .gitignore. Returns a list of `{path, line, anchor, text}`. `glob` is a pattern such as `*.ts`, or a list of them.',
  run: validated(searchSchema, async (args, { signal, note }) => {
    const { hits, skipped } = await grep(policy, options.env, args, signal);
    if (hits.length > args.limit)
      note(`grep: only the first ${args.limit} hits. Narrow it, or raise limit.`);
    if (skipped.length > 0)
      note(
        `grep: too large, unreadable or UTF-16, so not searched: ${skipped.slice(0, 5).join(', ')}`,
      );
    return hits.slice(0, args.limit);
  }),
});

const patch = (tools: ToolServices): Own => ({
  params: 'edits',
  doc: `Edits files by anchor, all or nothing. Each edit is \`{"path", "start": anchor, "end": anchor, "text"}\`, which replaces those whole lines (\`end\` is optional, and an empty text deletes them), or \`{"path", "after": anchor, "text"}\` (or \`"before"\`), which inserts lines. Returns the changed places with their new anchors.

All anchors in one call refer to the file as it was before the call. One whose line has moved a little is found again, if only one place fits. Line ends are kept.`,
  run: validated(z.object({ edits: oneOrMore(editSchema) }), async ({ edits }, scope) => {
    const reports: string[] = [];
    const changeOf = ([real, own]: [string, AnchoredEdit[]]): BytesChange => {
      const name = tools.policy.show(real);
      const before = readBytes(real, name);
      const file = parseText(before, name);
      try {
        const { bytes, report } = applyEdits(file, own, tools.config.sandbox.anchor_drift_lines);
        reports.push(`${name}:\n${report}`);
        return { path: real, before, after: bytes };
      } catch (error) {
        throw new Refusal(`Nothing was changed. In ${name}: ${messageOf(error)}`);
      }
    };
    const byFile = new Map<string, AnchoredEdit[]>();
    for (const edit of edits) {
      const real = tools.policy.writable(edit.path);
      byFile.set(real, [...(byFile.get(real) ?? []), edit]);
    }
    await tools.writer.commit(() => [...byFile].map(changeOf), scope);
    return reports.join('\n');
  }),
});

const write = ({ policy, writer }: ToolServices): Own => ({
  params: 'path, text',
  doc: 'Creates or replaces a whole file, and its folders. An existing file keeps its line ends.',
  run: validated(z.object({ path, text: z.string() }), async (args, scope) => {
    const real = policy.writable(args.path);
    await writer.commit(() => {
      const before = readBytes(real, args.path);
      return [{ path: real, before, after: inStyleOf(before, args.text, args.path) }];
    }, scope);
    return `Wrote ${policy.show(real)}`;
  }),
});
