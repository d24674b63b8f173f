import { textField } from '../record/resource';
import { afterRename } from '../resources/comments/location';
import type { Controller } from '../resources/controller';

/** Moves the comments on a file, or on the files of a folder, that the user has renamed. */
export async function followRename(
  controller: Controller,
  from: string,
  to: string,
): Promise<void> {
  const requests = controller.environment.all('comment').flatMap((comment) => {
    const before = textField(comment, 'file');
    const file = before && afterRename(before, from, to);
    if (file === before || comment.deleted !== null) return [];
    return {
      type: 'comment',
      action: 'update',
      n: comment.ref,
      set: { file },
      note: { quiet: true },
    };
  });
  if (requests.length > 0) await controller.runAll(requests);
}
