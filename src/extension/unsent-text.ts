import { partsOf, Refusal } from '../engine/system/errors';

/** A refusal of something that the user typed into a box which has closed since. */
export class Unsent extends Refusal {
  constructor(
    readonly typed: string,
    cause: unknown,
  ) {
    super(partsOf(cause).reason);
  }
}

/** If `sending` fails, the user is offered what they typed. */
export async function keepTextOnError<T>(
  typed: string | undefined,
  sending: Promise<T>,
): Promise<T> {
  try {
    return await sending;
  } catch (error) {
    throw typed ? new Unsent(typed, error) : error;
  }
}
