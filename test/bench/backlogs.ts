// The same to-dos of about 1 KB each, as Vis keeps them and as Backlog.md does.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newFile } from '../../src/engine/record/markdown/encode';
import { makeStem } from '../../src/engine/record/names';
import { seeded } from '../support/random';
import { git, writeFiles } from '../support/scratch';

const WORDS = `token login cache render parse queue retry index merge socket layout session
  button schema upload filter report export search config`.split(/\s+/);

/** One to-do in a hundred holds this word, in its body. */
export const RARE_WORD = 'zeppelin';

function todo(n: number) {
  const random = seeded(n);
  const words = (count: number) =>
    Array.from({ length: count }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
  const description = `${words(100)}${n % 100 === 0 ? ` ${RARE_WORD}` : ''}.`;
  return {
    title: `Fix the ${words(4)}`,
    body: `## Description\n\n${description}\n\n## Acceptance Criteria\n\n- [ ] #1 ${words(6)}\n- [ ] #2 ${words(6)}\n`,
    priority: n % 3 === 0 ? 'high' : 'low',
    label: WORDS[n % WORDS.length],
    after: n % 5 === 0 ? n - 1 : null,
    done: n % 4 === 0,
    random,
  };
}

/** A quarter are done, and a fifth come after another. */
export function writeVisTodos(root: string, count: number, more = {}) {
  const folder = join(root, '.vis/environments/main/todo');
  mkdirSync(folder, { recursive: true });
  const stems = [''];
  for (let n = 1; n <= count; n++) {
    const { title, body, priority, label, after, done, random } = todo(n);
    stems.push(makeStem(n, title, random));
    const set = {
      n,
      title,
      type: 'todo',
      priority,
      labels: [label],
      after: after ? [`todo/${stems[after]}`] : [],
      created: '2026-01-05T10:15:00Z',
      completed: done ? '2026-02-01T09:00:00Z' : null,
    };
    writeFileSync(join(folder, `${stems[n]}.md`), newFile({ set: { ...set, ...more }, body }));
  }
  return folder;
}

/** With the peer's look at remotes and other branches off, which is its fastest. */
export function writePeerTasks(root: string, count: number) {
  git(root, 'init');
  const config = 'project_name: "Bench"\nremote_operations: false\ncheck_active_branches: false\n';
  writeFiles(root, { 'backlog/config.yml': config });
  for (let n = 1; n <= count; n++) {
    const { title, body, priority, label, after, done } = todo(n);
    const header = [
      `id: TASK-${n}`,
      `title: ${title}`,
      `status: ${done ? 'Done' : 'To Do'}`,
      'assignee: []',
      "created_date: '2026-01-05 10:15'",
      `labels: [${label}]`,
      `priority: ${priority}`,
      `dependencies: [${after ? `TASK-${after}` : ''}]`,
    ];
    const name = `backlog/tasks/task-${n} - ${title.replaceAll(' ', '-')}.md`;
    writeFiles(root, { [name]: `---\n${header.join('\n')}\n---\n\n${body}` });
  }
}
