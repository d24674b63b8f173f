import { answerPermission } from '../service/answer-permission';
import type { CallService } from '../service/service';
import { isOpen } from '../record/resource';
import type { Controller } from '../resources/controller';
import type { NeedAction } from './need-actions';
import type { Need } from './needs-you';

export interface ActionContext {
  /** Acts as the user, in the need's environment. */
  readonly controller: Controller;
  readonly ask: CallService;
  /** The version of the question or the plan that the user was shown. */
  readonly seen?: string;
}

/**
 * Carries out an action with the user's `words`. Resolves to false for one that shows something,
 * which the editor and the command each do in their own way.
 */
export async function takeAction(
  { id, env, ref, todo, run }: Pick<Need, 'id' | 'env' | 'ref' | 'todo' | 'run'>,
  { does, text: given, todos = [], attempt, attempts, work }: NeedAction,
  words: string | null,
  { controller, ask, seen }: ActionContext,
): Promise<boolean> {
  const text = given ?? words;
  const n = ref ?? undefined;
  switch (does) {
    case 'allow':
    case 'allow-for-run':
    case 'allow-prefix':
    case 'deny': {
      const forRun =
        does === 'allow-prefix' ? 'prefix' : does === 'allow-for-run' ? 'exact' : undefined;
      const answer = { allowed: does !== 'deny', text, forRun } as const;
      await answerPermission(controller.environment.state, ask, id, answer);
      return true;
    }
    case 'answer':
      await controller.run({ type: 'question', action: 'complete', n, text: text ?? '', seen });
      return true;
    case 'continue':
      await controller.run({ type: 'plan', action: does, n, seen });
      return true;
    case 'delete-todos':
      await controller.transact(({ environment, act, caller }) => {
        const open = todos.flatMap((each) => environment.resolve(each) ?? []).filter(isOpen);
        for (const each of open) act({ type: 'todo', action: 'delete', n: each.ref }, caller);
      });
      return true;
    case 'follow-up':
      await ask('followUp', env, todo ?? '', '', null);
      return true;
    case 'resolve':
      await controller.run({ type: 'comment', action: 'complete', n });
      return true;
    case 'answer-run':
      await ask('answerRun', run ?? '', given ?? '', words ?? '');
      return true;
    case 'accept':
    case 'retry':
    case 'skip':
    case 'send-back':
      await ask(
        'judge',
        env,
        todo ?? '',
        does === 'send-back'
          ? { is: does, words: text ?? '' }
          : { is: does, attempt, attempts, work },
      );
      return true;
    default:
      return false;
  }
}
