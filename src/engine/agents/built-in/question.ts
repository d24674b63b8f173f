import type { Question } from '../../loop/turn/request';
import type { Order } from '../../resources/bus';
import { oneLine } from '../../system/text';

const TITLE_LENGTH = 120;

/** What puts the question that ended a turn into the record. */
export function questionOrder({ text, options }: Question): Order {
  const title = oneLine(text, TITLE_LENGTH);
  return {
    type: 'question',
    action: 'create',
    text: title,
    brief: title === text ? undefined : text,
    set: { options: options.map((option) => oneLine(option, TITLE_LENGTH)) },
  };
}
