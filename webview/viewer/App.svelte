<script lang="ts">
  import Banner from '../ui/Banner.svelte';
  import Blank from '../ui/Blank.svelte';
  import Activity from './activity/Activity.svelte';
  import Board from './board/Board.svelte';
  import Grid from './grid/Grid.svelte';
  import Inbox from './inbox/Inbox.svelte';
  import ResourceView from './resource/ResourceView.svelte';
  import RunForm from './run/RunForm.svelte';
  import { store } from './store.svelte';

  const page = $derived(store.frame?.page);
  const type = $derived(page?.shape === 'grid' ? store.typeNamed(page.type) : undefined);

  // For the benchmark, and for the Performance tab of the developer tools.
  $effect(() => {
    if (store.loaded) requestAnimationFrame(() => performance.mark('painted'));
  });
</script>

<main data-shape={page?.shape}>
  {#if store.error}<Banner text={store.error} dismiss={() => (store.error = null)} />{/if}
  {#if store.failure}<Banner text="This page may be incomplete. {store.failure}" />{/if}
  {#if !page || !store.loaded}
    {#if !store.error && !store.failure}<Blank text="Reading the record…" />{/if}
  {:else if page.shape === 'resource'}
    <ResourceView ref={page.ref} />
  {:else if page.shape === 'board'}
    <Board />
  {:else if page.shape === 'inbox'}
    <Inbox />
  {:else if page.shape === 'run'}
    {const form = $derived(store.forms.get('form'))}
    {#if form}<RunForm {form} />{:else if !store.error}<Blank
        text="Looking for your agents…"
      />{/if}
  {:else if page.shape === 'activity'}
    <Activity />
  {:else if type}
    <Grid {type} />
  {:else}
    <Blank icon="question" text="This type is no longer in the record’s settings." />
  {/if}
</main>

<style>
  main {
    position: relative;
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  [data-shape='inbox'] {
    --button-padding-horizontal: 7px;
    --button-padding-vertical: 2px;
    background: var(--vscode-sideBar-background);
  }
</style>
