import type { Controller } from '../../resources/controller';
import { SYSTEM } from '../../resources/writer';
import { oneLine } from '../../system/text';
import type { Turns } from '../sessions/turns';
import type { TurnQuestion } from '../turn/request';

const TITLE_LENGTH = 120;
const ANSWER_LENGTH = 500;

/** Puts the question that ended a turn into the record. */
export async function askInRecord(
  controller: Controller,
  { text, options }: TurnQuestion,
): Promise<void> {
  const title = oneLine(text, TITLE_LENGTH);
  await controller.run({
    type: 'question',
    action: 'create',
    text: title,
    brief: title === text ? undefined : text,
    set: { options: options.map((option) => oneLine(option, TITLE_LENGTH)) },
  });
}

/**
 * The new prompt answers the question that ended the previous turn. Vis closes the question itself,
 * because an answer in the user's name would be delivered to the model a second time.
 */
export async function closeAnswered(
  controller: Controller,
  turns: Turns,
  session: string,
): Promise<void> {
  const [asked, reply] = turns
    .of(session)
    .filter(({ kind }) => kind === 'model')
    .slice(-2);
  if (asked?.status !== 'needs_input' || !reply) return;
  await controller.as(SYSTEM).transact(({ environment, act }) => {
    const title = oneLine(asked.answer, TITLE_LENGTH);
    const n = environment.open('question').findLast((each) => each.title === title)?.ref;
    const text = oneLine(reply.request, ANSWER_LENGTH) || 'Answered with an image.';
    if (n) act({ type: 'question', action: 'complete', n, text });
  });
}
