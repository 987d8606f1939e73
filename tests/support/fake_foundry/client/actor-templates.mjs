/** The default `system` of each Actor type that has no data model, as a template.json would declare it. */
export const actorTemplates = {};
