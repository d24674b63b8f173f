import type { Owed } from '../agents/seat-view';
import type { Resource, Summary } from '../record/resource';
import type { Environment } from '../resources/environment';
import { handOver as handOverText, part } from '../workflow/hand-over';
import { mention } from '../workflow/mention';
import type { Job } from './run';
import { findJob } from './run-files';
import { indented } from './troubles';

const NAMED_FILES = 12;

/** The hand-over of a run's to-do, which names the files that those before it changed. */
export function handOver(environment: Environment, todo: Resource): Owed {
  const filesOf = ({ ref }: Summary): string | undefined =>
    findJob(environment.state, environment.name, ref, (job) => job.landed !== null)
      ?.job.landed?.files.slice(0, NAMED_FILES)
      .join(', ');
  return { line: `todo ${todo.n} is yours`, text: handOverText(environment, todo, { filesOf }) };
}

/** What a reviewing seat is asked. */
export function reviewRequest(
  environment: Environment,
  todo: Resource,
  job: Job,
  diff: string,
): Owed {
  const n = environment.handle(todo);
  const parts = [
    `Review another agent's work on ${mention(environment, todo)}\n` +
      'Your folder holds the result, and any edit of yours is thrown away. If the work does what ' +
      `was asked and is sound: \`vis todo accept ${n} "why"\`. If not: \`vis todo send-back ${n} "what to change"\`.`,
    part('Its brief and criteria', todo.body, 2200, `vis todo show ${n}`),
    part('Its agent says', job.outcome ?? '', 800, `vis todo diff ${n}`),
    part('The diff', diff && indented(diff), 3800, `vis todo diff ${n}`) || 'It changes no file.',
  ];
  return { line: `todo ${todo.n} needs a verdict`, text: parts.filter(Boolean).join('\n\n') };
}
