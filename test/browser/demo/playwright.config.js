import config from "../../../playwright.config.js";

export default { ...config, testDir: ".", testMatch: "renew.js", workers: 1 };
