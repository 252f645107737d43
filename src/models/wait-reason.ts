/**
 * Why a model has not answered yet:
 * - `queued`: it is answering other scenes first.
 * - `loading`: its server is still loading it.
 * - `busy`: its server said that it is busy or rate-limited.
 * - `slow`: it has the request, and is still working.
 */
export type WaitReason = "queued" | "loading" | "busy" | "slow";
