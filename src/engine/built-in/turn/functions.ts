import * as z from 'zod';
import { list } from '../../config/schema';
import { Refusal } from '../../system/errors';
import type { Extension } from '../extensions/api';
import { validated } from '../tools/validated';
import type { ToolContext } from '../tools/types';
import { resultText } from './blocks';
import type { Turn } from './turn';

const words = z.string().trim().min(1).max(4000);

/** The functions by which the model steers its own turn. */
export function turnFunctions(turn: () => Turn): Extension<ToolContext> {
  return {
    name: 'turn',
    description: 'Folds steps, fetches them again, and asks the user.',
    functions: {
      fold: {
        params: 'steps, summary',
        doc: 'Replaces finished steps of this turn (a list of their numbers) with your summary, to free context.',
        run: validated(z.object({ steps: list(z.int()), summary: words }), ({ steps, summary }) =>
          turn().context.fold(steps, summary),
        ),
      },
      recall: {
        params: 'step',
        doc: 'Returns the code and output of a folded step, or of a step of an earlier turn.',
        run: validated(z.object({ step: z.int() }), ({ step }) => {
          const { id, store } = turn().session;
          const found = store.turns.step(id, step);
          if (!found) throw new Refusal(`There is no finished step ${step}.`);
          const blocks = found.blocks.map(
            (block) => `${block.code}\n# Output:\n${resultText(block)}`,
          );
          return [found.response, ...blocks].filter(Boolean).join('\n\n');
        }),
      },
      assess: {
        params: 'confidence, reasoning',
        doc: 'Tells the caller how sure you are of your result ("high", "medium" or "low") and why. Add it to the block that checks your work.',
        run: validated(
          z.object({ confidence: z.enum(['high', 'medium', 'low']), reasoning: words }),
          ({ confidence, reasoning }) => {
            turn().assessment = { confidence, reasoning: turn().router.redact(reasoning) };
          },
        ),
      },
      needs_input: {
        params: 'question, options=None',
        doc: 'Ends the turn after this block with a question for the user. Use it only when you cannot go on without the answer.',
        run: validated(
          z.object({ question: words, options: list(words).nullish() }),
          ({ question, options }) => {
            turn().question = { text: question, options: options ?? [] };
          },
        ),
      },
    },
  };
}
