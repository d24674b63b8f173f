import { type Summary, textField } from '../record/resource';
import { locate } from '../resources/comments/anchor';
import { isRecordFile, linesNow } from '../resources/comments/location';
import { parentOf } from '../resources/comments/threads';
import type { Environment } from '../resources/environment';
import { outlineText } from '../workflow/outline/of-plan';
import { planOf } from '../workflow/phases';

/** A lookup: whether the text that a comment on a resource quotes is gone. Make a new one after each change. */
export function outdatedIn(environment: Environment): (comment: Summary) => boolean {
  const outlines = new Map<string, string>();
  return (comment) => {
    const [file, quote] = [textField(comment, 'file'), textField(comment, 'quote')];
    const parent = parentOf(environment, comment);
    if (!quote || !parent) return false;
    // A quote from a to-do's diff may be on a branch that is not checked out.
    if (file) return isRecordFile(file) && linesNow(environment, comment) === null;
    const plan = parent.type === 'plan' ? parent : planOf(environment, parent);
    if (!plan) return false;
    const outline = outlines.get(plan.ref) ?? outlineText(environment, plan);
    outlines.set(plan.ref, outline);
    return !locate(outline, quote, 1, textField(comment, 'context'));
  };
}
