import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isObject, type Value } from '../record/resource';
import { now } from '../record/times';
import { messageOf, Refusal } from '../system/errors';
import { type BeadsIssue, linkIssues } from './beads-links';
import { commentsText, type Json, JsonTask, parsed } from './json-task';
import type { OneFile } from './one-file';
import type { ImportItem } from './source';

const PRIORITIES = ['critical', 'high', 'normal', 'low', 'low'];
const HELD = ['blocked', 'deferred', 'pinned'];
/** Beads never offers these as work. */
const NOT_WORK = ['gate', 'message', 'merge-request', 'agent', 'role', 'rig'];
/** How many issues `bd list` prints unless it is told otherwise. */
const LIST_LIMIT = 50;
const EXPORT = 'bd export | vis import beads';

export function readBeads(from: OneFile): ImportItem[] {
  const { source } = from;
  const entries = entriesOf(from);
  const isDamaged = source.leftOut.length > 0;
  const issues = new Map<string, BeadsIssue>();
  const deleted = new Set<string>();
  for (const [file, json] of entries) {
    const { id, title, status } = json;
    if (typeof id !== 'string' || typeof title !== 'string')
      source.leave(file, 'it is no issue with an id and a title');
    else if (status === 'tombstone') {
      deleted.add(id);
      source.leave(file, `${id} is deleted in Beads`);
    } else {
      // A merge leaves two lines for one issue.
      const [issue, other] = [issueOf(from, file, id, json), issues.get(id)];
      const timeOf = ({ item }: BeadsIssue): number => Date.parse(item.set.updated as string);
      const [older, newer] =
        other && timeOf(other) > timeOf(issue) ? [issue, other] : [other, issue];
      if (older) source.leave(older.item.file, `${newer.item.file} is a later version of ${id}`);
      issues.set(id, newer);
    }
  }
  linkIssues(source, issues, (id) => isDamaged && !deleted.has(id));
  warnIfIncomplete(from, entries.length);
  return [...issues.values()].map(({ item }) => item);
}

function warnIfIncomplete({ name, text, source }: OneFile, count: number): void {
  if (count === LIST_LIMIT && text.trimStart().startsWith('['))
    source.warn(name, `It holds exactly ${count} issues, where bd list stops. For all: ${EXPORT}`);
  const hasDatabase = ['dolt', 'embeddeddolt', 'beads.db'].some((each) =>
    existsSync(join(dirname(source.folder), each)),
  );
  if (name === 'issues.jsonl' && hasDatabase)
    source.warn(name, `It may be older than the database beside it. For today's issues: ${EXPORT}`);
}

/** A line for each issue, or the array that `bd list --json` prints. */
function entriesOf(from: OneFile): [file: string, json: Json][] {
  const { name, text, source } = from;
  const entry = (file: string, json: Value): [string, Json][] =>
    isObject(json) ? [[file, json]] : source.leave(file, 'it is no issue');
  if (text.trimStart().startsWith('['))
    return (parsed(from) as Value[]).flatMap((json, at) => entry(`${name}: #${at + 1}`, json));
  return text.split(/\r\n?|\n/).flatMap((line, at) => {
    if (/^<{7}( |$)/.test(line))
      throw new Refusal(
        `Nothing was imported. ${name}, line ${at + 1}: a merge conflict starts here.`,
      );
    try {
      return line.trim() === '' ? [] : entry(`${name}:${at + 1}`, JSON.parse(line) as Value);
    } catch (error) {
      return source.leave(`${name}:${at + 1}`, `it is not JSON: ${messageOf(error)}`);
    }
  });
}

function issueOf(from: OneFile, file: string, id: string, json: Json): BeadsIssue {
  const read = new JsonTask(from, 'beads', file, json);
  read.text('id');
  const status = read.status([...HELD, 'open', 'in_progress', 'hooked', 'closed']);
  const [created, updated] = [read.time('created_at'), read.time('updated_at')];
  const level = /^p?([0-4])$/i.exec(read.peek('priority') ?? '')?.[1];
  const until = Date.parse(read.peek('defer_until') ?? '');
  const isDeferred =
    status !== 'closed' && (until > Date.now() || (status === 'deferred' && !until));
  const set = {
    created,
    updated,
    priority: PRIORITIES[Number(level)] ?? null,
    labels: read.list('labels').map(String),
    ...(status === 'closed' && {
      completed: read.time('closed_at') ?? updated ?? now(),
      outcome: read.text('close_reason') ?? null,
    }),
    blocked: status === 'closed' ? null : whyHeld(json, status, until),
  };
  const dependencies = read.list('dependencies');
  // A longer one may be a hash that happens to be all digits.
  const n = Number(/^[^.]*-([1-9]\d?)$/.exec(id)?.[1]) || null;
  const item = read.todo({ origin: `beads/${id}`, n, title: read.text('title') ?? id, set }, [
    ['', read.text('description')],
    ['Design', read.text('design')],
    ['Acceptance criteria', read.text('acceptance_criteria')],
    ['Notes', read.text('notes')],
    ['Comments', commentsText(read.list('comments'))],
  ]);
  return { item, dependencies, isDeferred, isPinned: status === 'pinned' || json.pinned === true };
}

/** `until` is the time to which it is deferred, or `NaN`. */
function whyHeld(json: Json, status: string, until: number): string | null {
  if (until > Date.now())
    return `Deferred in Beads until ${new Date(until).toISOString().slice(0, 10)}`;
  const isDue = status === 'deferred' && until > 0;
  const mark =
    (HELD.includes(status) && !isDue && status) ||
    ['pinned', 'is_template', 'ephemeral'].find((flag) => json[flag] === true) ||
    NOT_WORK.find((type) => type === json.issue_type);
  return mark ? `Marked "${mark}" in Beads` : null;
}
