<!-- @component What the review under way holds on one resource or thread. -->
<script lang="ts">
  import type { CommentLocation } from '../../../src/engine/resources/comments/location';
  import { locate } from '../../../src/engine/resources/comments/anchor';
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import { store } from '../store.svelte';
  import CommentCard from './CommentCard.svelte';

  /** `file` is the text of the resource's own file, where the page has it. */
  let { on, file }: { on: string; file?: string } = $props();

  const own = $derived([...store.pending.values()].filter(({ place }) => place.parent === on));

  function isOutdated({ file: path, quote, context }: CommentLocation): boolean {
    return !!file && !!path && !!quote && !locate(file, quote, 1, context);
  }
</script>

{#each own as { id, text: words, place } (id)}
  <CommentCard kind="pending" quote={place.quote} isOutdated={isOutdated(place)}>
    <p class="inline small">
      <Icon name="comment-draft" />
      <b class="grow">Pending</b>
      <Button
        icon="trash"
        label="Delete Pending Comment"
        onclick={() => store.ask({ ask: 'drop-pending', id })}
      />
    </p>
    <Prose html={rendered(words, place.file ?? '').html} />
  </CommentCard>
{/each}
