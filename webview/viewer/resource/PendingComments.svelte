<!-- @component What the review under way holds on one resource or thread. -->
<script lang="ts">
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import { store } from '../store.svelte';
  import CommentCard from './CommentCard.svelte';

  /** `text` is what their quotes should be found in. */
  let { on, text }: { on: string; text: string } = $props();

  const own = $derived([...store.pending.values()].filter(({ place }) => place.parent === on));
</script>

{#each own as { id, text: words, place } (id)}
  <CommentCard kind="pending" quote={place.quote} {text}>
    <p>
      <Icon name="comment-draft" />
      <b>Pending</b>
      <Button
        icon="trash"
        label="Delete Pending Comment"
        onclick={() => store.ask({ ask: 'drop-pending', id })}
      />
    </p>
    <Prose html={rendered(words, place.file ?? '').html} />
  </CommentCard>
{/each}

<style>
  p {
    display: flex;
    gap: 6px;
    align-items: center;
    font-size: 12px;
  }
  b {
    flex: 1;
    font-weight: 600;
  }
</style>
