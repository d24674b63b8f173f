import { isObject, type Value } from '../record/resource';
import { now } from '../record/times';
import { Refusal } from '../system/errors';
import { priorityNamed } from '../workflow/outline/outline';
import { commentsText, JsonTask, parsed } from './json-task';
import type { OneFile } from './one-file';
import type { ImportItem } from './source';

const COMMAND =
  'gh issue list --state all --limit 1000 --json number,title,body,state,stateReason,labels,comments,url,createdAt,closedAt';
const ENDINGS: Readonly<Record<string, string>> = {
  not_planned: 'Closed as not planned',
  duplicate: 'Closed as a duplicate',
};

/** Takes the names that `gh issue list --json` uses, and those of the API. */
export function readGithub(from: OneFile): ImportItem[] {
  const { name, source } = from;
  const seen = new Set<string>();
  const issues = [parsed(from, ` Make it with: ${COMMAND}`)].flat(2);
  const items = issues.flatMap((json, at): ImportItem | [] => {
    if (!isObject(json)) return source.leave(`${name}: item ${at + 1}`, 'it is no issue');
    const { number, title } = json;
    const file = `${name}: ${typeof number === 'number' ? `#${number}` : `item ${at + 1}`}`;
    if (json.pull_request) return source.leave(file, 'it is a pull request');
    if (typeof title !== 'string' || !title.trim()) return source.leave(file, 'it has no title');
    const item = itemOf(new JsonTask(from, 'github', file, json), title);
    const key = JSON.stringify([item.origin, json.url, title]);
    return seen.has(key) ? source.leave(file, 'it is in the list twice') : (seen.add(key), item);
  });
  if (issues.length > 0 && !issues.some((json) => isObject(json) && 'title' in json))
    throw new Refusal(`${name} holds no titles. Make it with: ${COMMAND}`);
  const lacks = ['body', 'state'].filter((key) =>
    issues.some((json) => isObject(json) && !(key in json)),
  );
  if (lacks.length > 0)
    source.warn(
      name,
      `It lacks ${lacks.join(' and ')}, and a second run will not add that. For all of it: ${COMMAND}`,
    );
  // That many is what `gh` prints unless it is told otherwise.
  if (issues.length === 30)
    source.warn(name, 'It holds exactly 30 issues. For more, give gh --limit.');
  return items.sort((a, b) => (a.n ?? 0) - (b.n ?? 0));
}

function itemOf(read: JsonTask, title: string): ImportItem {
  const number = read.text('number') ?? /\/issues\/(\d+)$/.exec(read.peek('url') ?? '')?.[1];
  const [created, updated, closed] = [
    read.time('createdAt', 'created_at'),
    read.time('updatedAt', 'updated_at'),
    read.time('closedAt', 'closed_at'),
  ];
  const isClosed = (read.text('state')?.toLowerCase() ?? (closed && 'closed')) === 'closed';
  const reason = (read.peek('stateReason') ?? read.peek('state_reason') ?? '').toLowerCase();
  const labels = read.list('labels').flatMap((label) => nameOf(label) ?? []);
  const set = {
    created,
    updated,
    labels,
    priority: labels.map(priorityIn).find(Boolean) ?? null,
    ...(isClosed && {
      completed: closed ?? updated ?? now(),
      outcome: Object.hasOwn(ENDINGS, reason) ? (ENDINGS[reason] ?? null) : null,
    }),
  };
  read.text('title');
  // The API gives only how many there are.
  const comments = read.peek('comments') === undefined ? read.list('comments') : [];
  const n = /^[1-9]\d{0,8}$/.test(number ?? '') ? Number(number) : null;
  return read.todo({ origin: `github/${number ?? title}`, n, title, set }, [
    ['', read.text('body')],
    ['Comments', commentsText(comments)],
  ]);
}

function nameOf(label: Value): string | undefined {
  const name = isObject(label) ? label.name : label;
  return typeof name === 'string' ? name : undefined;
}

/** As in `priority: high` or `P1`. */
function priorityIn(label: string): string | undefined {
  return priorityNamed(/^(?:priority\W+(\w+)|(p[0-4]))$/i.exec(label)?.slice(1).join('') ?? '');
}
