import { codeBlock, oneLine } from '../../system/text';
import { numberedCriteria, part } from '../../workflow/hand-over';
import { mention } from '../../workflow/mention';
import type { ComparedWork } from '../model/attempt';
import { rivalsOf } from '../model/rivals';
import { comparisonText } from '../views/comparison';
import { jobView } from '../views/run-view';
import { type AttemptContext, handleOf } from './context';
import type { RunPrompt } from './prompts';

const MAX_COMPARISON_CHARACTERS = 3000;

/** Asks a reviewer to pick one of the attempts that have passed. */
export function comparisonPrompt(context: AttemptContext, compares: ComparedWork): RunPrompt {
  const { run, job, attempt, controller } = context;
  const { environment } = controller;
  const todo = environment.read(job.todo);
  const n = handleOf(context);
  const numbers = rivalsOf(job).flatMap(({ fork, rival }) =>
    fork in compares ? rival.number : [],
  );
  const finalists = jobView(run, job, environment).rivals.filter(({ number }) =>
    numbers.includes(number),
  );
  const { check } = run.options;
  const parts = [
    `Several agents have each done ${mention(environment, todo)}`,
    `Pick the best of the attempts ${numbers.join(', ')}. \`vis todo diff ${n}\` prints the diff of each, and your folder holds the result of attempt ${attempt.rival?.number}.`,
    `If the best does what was asked and is sound: \`vis todo accept ${n} --attempt NUMBER "why this one"\`. If even that has to change: \`vis todo send-back ${n} --attempt NUMBER "what to change"\`. Either way the others are put aside.`,
    check === null
      ? 'This run has no check, so no test has been run on them.'
      : `Vis has run \`${oneLine(check, 300)}\` on each. You need not run that again.`,
    'Judge also whether their tests would fail if the change were wrong, and whether they change anything that was not asked for. Ticks are claims that nobody has verified.',
    codeBlock(comparisonText(finalists).slice(0, MAX_COMPARISON_CHARACTERS)),
    part('Its brief and criteria', numberedCriteria(todo.body), 2400, `vis todo show ${n}`),
  ];
  return { line: `todo ${job.n} needs a verdict`, text: parts.filter(Boolean).join('\n\n') };
}
