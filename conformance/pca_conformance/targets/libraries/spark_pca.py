"""Spark ML's PCA in local mode: one thread, on loopback only, with no web UI."""

import os
from typing import Any

import pyarrow
import pyspark
from pyspark.ml import feature
from pyspark.ml.functions import array_to_vector, vector_to_array
from pyspark.sql import SparkSession

VERSIONS = {"pyspark": pyspark.__version__}
LOOPBACK = "127.0.0.1"

os.environ["SPARK_LOCAL_IP"] = LOOPBACK
SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.bindAddress": LOOPBACK,
    "spark.driver.host": LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "OFF",
    # Every job here is tiny, so compiling it costs more than it saves.
    "spark.sql.codegen.wholeStage": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}
session = SparkSession.builder.config(map=SETTINGS).getOrCreate()


def _frame(X: Any) -> Any:
    """Through Arrow, so that no job has to start a Python process."""
    rows = session.createDataFrame(pyarrow.table({"row": X.astype(float).tolist()}))
    return rows.select(array_to_vector(rows.row).alias("features"))


class PCA:
    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, X: Any) -> None:
        self.model = feature.PCA(k=self.k, inputCol="features", outputCol="scores").fit(_frame(X))
        self.components = self.model.pc.toArray()
        self.ratios = self.model.explainedVariance.toArray()

    def transform(self, X: Any) -> Any:
        scored = self.model.transform(_frame(X))
        return [row[0] for row in scored.select(vector_to_array(scored.scores)).collect()]
