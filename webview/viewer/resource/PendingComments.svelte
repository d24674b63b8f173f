<!-- @component What the review under way holds on one resource or thread. -->
<script lang="ts">
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import Prose, { rendered } from '../Prose.svelte';
  import { store } from '../store.svelte';
  import Quote from './Quote.svelte';

  /** `text` is what their quotes should be found in. */
  let { on, text }: { on: string; text: string } = $props();

  const own = $derived([...store.pending.values()].filter(({ place }) => place.parent === on));
</script>

{#each own as { id, text: words, place } (id)}
  <div class="pending">
    <Quote quote={place.quote} {text} />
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
  </div>
{/each}

<style>
  .pending {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 8px 12px 10px;
    border: 1px dashed var(--line);
    border-radius: 6px;
  }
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
