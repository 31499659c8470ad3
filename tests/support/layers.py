"""Layers and Processing runs in the test process's QGIS."""

from qgis.core import (
    NULL,
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)


def load(path, name=None):
    kind = QgsRasterLayer if path.suffix in (".tif", ".asc") else QgsVectorLayer
    return QgsProject.instance().addMapLayer(kind(str(path), name or path.stem))


def memory_layer(kind, rows, crs="EPSG:4326", fields=("present:integer",), name="sites"):
    """Each row is WKT, or None, and then the attributes."""
    uri = "&".join([f"{kind}?crs={crs}", *(f"field={field}" for field in fields)])
    layer = QgsVectorLayer(uri, name, "memory")
    for wkt, *attributes in rows:
        feature = QgsFeature(layer.fields())
        feature.setAttributes(attributes)
        if wkt:
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
        assert layer.dataProvider().addFeature(feature)
    return QgsProject.instance().addMapLayer(layer)


class Feedback(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines, self.errors = [], []

    def reportError(self, text, is_fatal=False):
        self.errors.append(text)

    def pushInfo(self, text):
        self.lines.append(text)

    pushWarning = pushInfo


def algorithm(name):
    return QgsApplication.processingRegistry().createAlgorithmById(f"sdm_evaluator:{name}")


def new_context():
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def run(name, feedback=None, context=None, **parameters):
    """As `processing.run` does: check the values, then run, letting errors through."""
    instance, context = algorithm(name) if isinstance(name, str) else name, context or new_context()
    values = {key: _plain(value) for key, value in parameters.items()}
    accepted, why = instance.checkParameterValues(values, context)
    if not accepted:
        raise QgsProcessingException(why)
    return instance.run(values, context, feedback or Feedback(), {}, False)[0]


def _plain(value):
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return str(value) if hasattr(value, "__fspath__") else value


def features_in(path):
    """Each feature's values by field, with None for NULL."""
    layer = QgsVectorLayer(str(path))
    assert layer.isValid()
    return [
        {
            name: None if value == NULL else value
            for name, value in zip(layer.fields().names(), each.attributes())
        }
        for each in layer.getFeatures()
    ]


def box(west, south, east, north):
    return f"(({west} {south}, {east} {south}, {east} {north}, {west} {north}, {west} {south}))"
