import { stemOf } from '../../record/resource';
import type { Controller } from '../../resources/controller';
import { shown } from '../../resources/present';
import type { CommandOutput } from './command-output';
import { resourcePage } from './format';
import { planPage } from '../commands/plan';
import { untickedLines, withTodoFacts } from './todo-facts';

/** With `outline`, a plan is shown as the text that `plan write` takes. */
export function pageOf(
  controller: Controller,
  type: string,
  n: number | string,
  outline = false,
): CommandOutput {
  const { environment } = controller;
  const page = shown(environment, controller.show(type, n));
  const problems = environment.collection(page.type).get(stemOf(page.ref))?.problems;
  if (page.type === 'plan') return { ...planPage(controller, page, outline), problems };
  const left = (): string[] => (page.completed === null ? [] : untickedLines(environment, page));
  return {
    value: () => withTodoFacts(environment, page),
    text: () => [resourcePage(page), ...left()].join('\n'),
    problems,
  };
}
