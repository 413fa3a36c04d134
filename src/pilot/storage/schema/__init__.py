"""The statements that make each format of the database, by topic. Released ones never change."""
