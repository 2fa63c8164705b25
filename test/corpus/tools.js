// The tests use the scenarios' own tools.
export { call, OVEN, TRAIN, toolsNamed } from "../../dist/cases/scenario-tools.js";
